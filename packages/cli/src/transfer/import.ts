import { open } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { Refusal, readZone } from "@belfry/shared/input";
import { QUEUE_NAME } from "@belfry/shared/model";
import { messageOf, SetupError } from "@belfry/shared/platform";
import { clientOf, EXIT, type Session } from "../manage/action.ts";
import { warn } from "../manage/output.ts";
import { adoptBrakes } from "./bullmq/brakes.ts";
import { bullMqRows } from "./bullmq/read.ts";
import { fileRows } from "./files/file.ts";
import { Loader } from "./load.ts";
import type { Defaults, Reading } from "./row.ts";

export interface ImportOptions extends Defaults, Omit<Reading, "warn"> {
  queue: string;
  dryRun?: boolean;
  fromBullmq?: string;
  sourceQueue?: string;
  prefix: string;
  envelope?: boolean;
}

async function bytesOf(file: string): Promise<AsyncIterable<Buffer>> {
  if (file === "-") return process.stdin;
  try {
    const handle = await open(file);
    if ((await handle.stat()).isDirectory()) throw new Error("it is a folder");
    return handle.createReadStream();
  } catch (error) {
    throw new SetupError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
}

export async function importRows(
  { settings, out }: Session,
  file: string | undefined,
  options: ImportOptions,
): Promise<number> {
  const { queue, dryRun, fromBullmq: redisUrl, timezone } = options;
  if (redisUrl !== undefined && file !== undefined) throw new SetupError("Give either a file or --from-bullmq.");
  if (redisUrl === undefined && file === undefined && process.stdin.isTTY)
    throw new SetupError("Give a file, or pipe one in.");
  if (!QUEUE_NAME.test(queue))
    throw new SetupError("--queue must be 1 to 100 of A-Z a-z 0-9 . _ -, starting with a letter or digit.");
  const zone = timezone === undefined ? undefined : readZone(timezone);
  if (zone instanceof Refusal) throw new SetupError(`--timezone ${zone.message}.`);

  // Only a few thousand rows are ever held, but on a large machine V8 would let hundreds of megabytes of old ones pile up.
  setFlagsFromString("--heap-growing-percent=50");
  setFlagsFromString("--semi-space-growth-factor=1");

  const noEquivalent: Record<string, number> = {};
  const lacks = (what: string, count = 1): void => {
    if (count > 0) noEquivalent[what] = (noEquivalent[what] ?? 0) + count;
  };
  // A long import should outlast a failover.
  const destination = clientOf(settings, 6).queue(queue);
  const adopt = adoptBrakes.bind(undefined, destination, dryRun ?? false);
  const source =
    redisUrl === undefined
      ? fileRows(await bytesOf(file ?? "-"), { ...options, warn })
      : bullMqRows({ ...options, redisUrl, queue: options.sourceQueue ?? queue, lacks, adopt }, lacks);
  const loader = new Loader(destination, options);
  const summary = (): string => {
    const { rows, imported, alreadyThere, failed } = loader.totals;
    const open = rows - imported - alreadyThere - failed;
    return dryRun
      ? `Of ${rows} read: ${imported} good, ${alreadyThere > 0 ? `${alreadyThere} already there, ` : ""}${failed} bad. Nothing was imported.`
      : `Of ${rows} read: ${imported} imported, ${alreadyThere} already there, ${failed} failed${open > 0 ? `, ${open} not confirmed` : ""}.`;
  };
  await loader.load(source).catch((error) => {
    if (loader.totals.imported > 0 && !dryRun) warn(`Stopped early. ${summary()} Run it again for the rest.`);
    throw error;
  });

  if (loader.past > 0) warn(`In the past, and so due at once: ${loader.past}.`);
  if (!out.asJson)
    for (const [what, count] of Object.entries(noEquivalent)) warn(`No equivalent, for ${count}: ${what}.`);
  await out.one({ ...loader.totals, noEquivalent: redisUrl && noEquivalent }, summary());
  return loader.totals.failed > 0 ? EXIT.failed : EXIT.ok;
}
