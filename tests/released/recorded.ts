import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("./", import.meta.url);

export const RELEASES = readdirSync(FOLDER).filter((name) => /^\d/.test(name));

export const readReleased = (release: string, file: string) =>
  readFileSync(new URL(`${release}/${file}`, FOLDER), "utf8");

/** Writes the store that a release left, into another namespace. */
export async function loadReleased(release: string, redis, namespace: string) {
  const lines = readReleased(release, "store.jsonl").trim().split("\n");
  await Promise.all(
    lines
      .map((line) => JSON.parse(line))
      .map(([command, key, ...parts]) =>
        redis.call(command, key.replace("belfry", namespace), ...parts.map((part) => Buffer.from(part, "latin1"))),
      ),
  );
}
