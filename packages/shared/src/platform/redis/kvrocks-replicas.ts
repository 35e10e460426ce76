import type { ConnectionOptions, TLSSocket } from "node:tls";
import type { Redis } from "ioredis";
import { sleep, withDeadline } from "../wait.ts";
import { StoreUnavailable } from "./errors.ts";
import { countReplicas, countReplicasAt, readInfo, type ServerInfo } from "./info.ts";

const ASK_FOR_MS = 30;
const MOST_ASK_MS = 200;
const NUDGE_CHANNEL = "belfry:nudge";

/** By the socket that each serves, and with which it closes. */
const askers = new WeakMap<object, Redis>();

/**
 * `WAIT`, for Kvrocks. Its own answers twice when the timeout and a replica's confirmation come together, and every later
 * reply then reaches the wrong caller. So the count is read from `INFO`, and `WAIT` goes on a second connection, only to
 * have the replicas asked.
 */
export async function waitOnKvrocks(node: Redis, wanted: number, withinMs: number): Promise<number> {
  const socket = node.stream;
  const asker = askers.get(socket) ?? openAsker(node);
  async function look(): Promise<ServerInfo> {
    if (node.stream !== socket) throw new StoreUnavailable("the connection broke before replicas confirmed");
    const info = readInfo(await node.info("replication"));
    if (info.role !== "master") throw new StoreUnavailable("Kvrocks became a replica before replicas confirmed");
    return info;
  }

  const [{ master_repl_offset: written }] = await Promise.all([look(), ask(asker, wanted, false)]);
  let info = await look();
  const endMs = performance.now() + withinMs;
  while (countReplicasAt(info, Number(written)) < wanted && performance.now() < endMs) {
    await (countReplicas(info) < wanted ? sleep(ASK_FOR_MS) : ask(asker, wanted, true));
    info = await look();
  }
  return countReplicasAt(info, Number(written));
}

/** It goes straight to the same server, since the sentinels that the settings name may be away. */
function openAsker(node: Redis): Redis {
  const { remoteAddress: host, remotePort: port, servername } = node.stream as TLSSocket;
  const tls = node.options.tls && { ...(node.options.tls as ConnectionOptions), servername: servername || undefined };
  const asker = node.duplicate({ Connector: undefined, host, port, tls, enableOfflineQueue: true });
  asker.on("error", () => undefined);
  askers.set(node.stream, asker);
  node.stream.once("close", () => asker.disconnect());
  return asker;
}

/**
 * Kvrocks asks replicas to confirm only along with a write, so a `WAIT` that comes after its write has left hears
 * nothing. The nudge is a write that leaves no key.
 */
async function ask(asker: Redis, wanted: number, nudges: boolean): Promise<void> {
  const commands = asker.pipeline();
  if (nudges) commands.publish(NUDGE_CHANNEL, "");
  const replies = await withDeadline(commands.wait(wanted, ASK_FOR_MS).exec(), MOST_ASK_MS).catch(() => null);
  if (replies?.some(([error]) => error) ?? true) await sleep(ASK_FOR_MS);
}
