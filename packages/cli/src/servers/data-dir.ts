import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { messageOf, SetupError, sleep } from "@belfry/shared/platform";
import { refuseOtherStore, STORE_SERVERS, type StoreKind } from "./store-server.ts";

/**
 * Takes the data directory for this process. Two Redis servers on one append-only file would ruin it. The lock is
 * a listening socket, because the system frees that however its owner dies. Answers the function that releases it.
 */
export async function lockDataDir(dir: string, kind: StoreKind): Promise<() => void> {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
  } catch (error) {
    throw new SetupError(`BELFRY_DATA_DIR cannot be used: ${messageOf(error)}.`);
  }
  refuseOtherStore(dir, kind);
  const name = `belfry-${hash("sha256", realpathSync(dir)).slice(0, 24)}.lock`;
  // Linux has socket names that are no files. Elsewhere a dead owner leaves its file behind.
  const path = process.platform === "linux" ? `\0${name}` : join("/tmp", name);
  if (process.platform !== "linux" && !(await answers(path))) rmSync(path, { force: true });
  const lock = createServer((socket) => socket.destroy())
    .listen(path)
    .unref();
  await once(lock, "listening").catch(() => {
    throw new SetupError(`Another Belfry is using ${dir}. Stop it, or choose another BELFRY_DATA_DIR.`);
  });
  await previousServerHasGone(dir, kind);
  return () => lock.close();
}

function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** The store of a Belfry that was killed stops by itself, but may still be writing. */
async function previousServerHasGone(dir: string, kind: StoreKind): Promise<void> {
  const { title, name } = STORE_SERVERS[kind];
  const pidFile = join(dir, name, `${name}.pid`);
  for (let tries = 0; isRunning(name, pidFile); tries++) {
    if (tries === 300)
      throw new SetupError(`A ${title} from an earlier start is still running. Stop the process named in ${pidFile}.`);
    await sleep(100);
  }
}

function isRunning(name: string, pidFile: string): boolean {
  try {
    const pid = Number.parseInt(readFileSync(pidFile, "utf8"), 10);
    const command =
      process.platform === "linux"
        ? readFileSync(`/proc/${pid}/cmdline`)
        : execFileSync("ps", ["-p", String(pid), "-o", "comm="]);
    return command.includes(name);
  } catch {
    return false;
  }
}
