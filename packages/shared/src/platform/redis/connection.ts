import slotOf from "cluster-key-slot";
import { Cluster, type Redis } from "ioredis";
import { type Address, formatAddress } from "../address.ts";
import { groupBy } from "../group.ts";
import type { Log } from "../log.ts";
import { Outage } from "../outage.ts";
import { sleep, withDeadline } from "../wait.ts";
import { refusalAt, withAdvice } from "./advice.ts";
import { COMMAND_TIMEOUT_MS, createClient, type RedisSettings } from "./client.ts";
import { classify, StoreUnavailable } from "./errors.ts";
import { closeWhenHalfOpen } from "./half-open.ts";
import type { Kvrocks } from "./kvrocks.ts";
import { type Argument, byHash, effectOf, type Program } from "./program.ts";
import { Replication, WAIT_MS } from "./replication.ts";
import { ServerKinds } from "./server-kinds.ts";

/** Redis Cluster says these before it runs anything, so sending the command again is safe. */
const REDIRECTED = /^(MOVED|ASK|TRYAGAIN)\b/;
const REDIRECT_FOR_MS = 1500;
/** An answer that takes this long is a stall, through which others may not have been heard either. */
const STALL_MS = 625;
/** A Redis that is always slow is not stalling, or no lease would ever count as lapsed. */
const BETWEEN_STALLS_MS = 4000;
const SILENT_MS = 375;
const NO_ADDRESS = new Error("its node names no address, as one does that has met no other. Set cluster-announce-ip");

/**
 * One Redis or Kvrocks, a Sentinel set or a Cluster. Strings in replies are Buffers. Commands go straight to a node's own
 * connection, because the cluster client would resend them, and `WAIT` must follow on the same socket.
 */
export class RedisConnection {
  readonly settings: RedisSettings;
  readonly #kinds: ServerKinds;
  #connectedAtMs = performance.now();
  readonly #slotFailedAtMs = new Map<number, number>();
  readonly #slotStalledAtMs = new Map<number, number>();
  readonly #client: Redis | Cluster;
  readonly #outage: Outage;
  readonly #watches = new Map<Redis, () => void>();
  readonly #replication = new WeakMap<Redis, Replication>();

  /** `commandProgram` runs the commands in its arguments. On Kvrocks, only programs may touch the store's keys. */
  constructor(settings: RedisSettings, log: Log, commandProgram: Program) {
    this.settings = settings;
    this.#kinds = new ServerKinds(commandProgram);
    const name = `Redis at ${settings.url.addresses.map(formatAddress).join(",")} (BELFRY_REDIS_URL)`;
    this.#outage = new Outage(log, name);
    this.#client = createClient(settings);
    let wasReady = false;
    let refusal: Promise<string | undefined> | undefined;
    this.#client.on("error", async (error: NodeJS.ErrnoException) => {
      if (wasReady || error.code === "ECONNREFUSED") return this.#outage.failed(withAdvice(error));
      refusal ??= refusalAt(settings.url.addresses[0] as Address).then((reason) => {
        if (reason) log.warn(`${name} turns this process away: ${reason}`);
        return reason;
      });
      if (!(await refusal) && !wasReady) this.#outage.failed(withAdvice(error));
    });
    this.#client.on("ready", () => {
      wasReady = true;
      this.#connectedAtMs = performance.now();
      this.#outage.succeeded();
    });
    if (this.#client instanceof Cluster) {
      this.#client.on("+node", (node: Redis) => this.#watch(node));
      this.#client.on("-node", (node: Redis) => this.#unwatch(node));
      // ioredis passes over such a node without a word.
      const { slots } = this.#client;
      this.#client.on("refresh", () => slots[0]?.length === 0 && this.#outage.failed(NO_ADDRESS));
    } else this.#watch(this.#client);
  }

  /** Whether the server that last answered is Kvrocks. */
  get isOnDisk(): boolean {
    return this.#kinds.wasLastOnDisk;
  }

  get isCluster(): boolean {
    return this.#client instanceof Cluster;
  }

  /** Runs a command on the node that holds `key`. */
  command(key: string, name: string, ...args: Argument[]): Promise<unknown> {
    const effect = effectOf(name);
    return this.#onNode(key, (node, kvrocks) =>
      kvrocks && effect ? kvrocks.command(effect, name, args) : node.callBuffer(name, args),
    );
  }

  /** For small bookkeeping that must go on while the store is full, and refuses plain writes. */
  commandEvenIfFull(key: string, name: string, ...args: Argument[]): Promise<unknown> {
    const script = "#!lua flags=allow-oom\nreturn redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))";
    return this.#onNode(key, (node, kvrocks) =>
      kvrocks
        ? kvrocks.command("writes", name, [key, ...args])
        : node.callBuffer("eval", [script, 1, key, name, ...args]),
    );
  }

  evaluate(program: Program, keys: string[], args: Argument[]): Promise<unknown> {
    return this.#onNode(keys[0] as string, async (node, kvrocks) => {
      const socket = node.stream;
      const replication = program.acknowledges ? this.#replicationOf(node) : undefined;
      const [reply] = await Promise.all([
        kvrocks?.evaluate(program.onDisk(), program.effect, keys, args) ??
          byHash(program, (command, script) => node.callBuffer(command, [script, keys.length, ...keys, ...args])),
        replication?.keepCount(),
      ]);
      if (replication?.wanted) {
        await replication.confirm(socket, kvrocks !== null);
        this.#outage.succeeded();
      }
      return reply;
    });
  }

  /** Since when, on the monotonic clock, `key` has been reachable without a break or a stall. */
  steadySinceMs(key: string): number {
    const slot = this.#slotOf(key);
    return Math.max(this.#connectedAtMs, this.#slotFailedAtMs.get(slot) ?? 0, this.#slotStalledAtMs.get(slot) ?? 0);
  }

  groupByNode(keys: string[]): string[][] {
    const slots = this.#client instanceof Cluster ? this.#client.slots : [];
    return [...groupBy(keys, (key) => slots[slotOf(key)]?.[0]).values()];
  }

  /** The configured addresses, and those learnt from them. */
  addresses(): Address[] {
    const client = this.#client;
    const learnt =
      client instanceof Cluster
        ? client.nodes().map((node) => node.options)
        : [{ host: client.stream?.remoteAddress, port: client.stream?.remotePort }];
    return [
      ...this.settings.url.addresses,
      ...learnt.flatMap(({ host, port }) => (host && port ? [{ host, port }] : [])),
    ];
  }

  close(): void {
    for (const node of this.#watches.keys()) this.#unwatch(node);
    this.#client.disconnect();
  }

  #replicationOf(node: Redis): Replication {
    if (!this.#replication.has(node)) this.#replication.set(node, new Replication(node, this.settings.minReplicas));
    return this.#replication.get(node) as Replication;
  }

  /** One server fails as a whole. */
  #slotOf(key: string): number {
    return this.isCluster ? slotOf(key) : 0;
  }

  #noteStall(slot: number): void {
    const lastMs = this.#slotStalledAtMs.get(slot) ?? Number.NEGATIVE_INFINITY;
    if (performance.now() > lastMs + BETWEEN_STALLS_MS) this.#slotStalledAtMs.set(slot, performance.now());
  }

  /** `WAIT` is silent on purpose. */
  #watch(node: Redis): void {
    const isWaiting = (): boolean => this.#replication.get(node)?.isWaiting ?? false;
    this.#watches.set(
      node,
      closeWhenHalfOpen(node, () => SILENT_MS + (isWaiting() ? WAIT_MS : 0)),
    );
  }

  #unwatch(node: Redis): void {
    this.#watches.get(node)?.();
    this.#watches.delete(node);
  }

  async #onNode(key: string, send: (node: Redis, kvrocks: Kvrocks | null) => Promise<unknown>): Promise<unknown> {
    const sentAtMs = performance.now();
    for (;;) {
      try {
        const node = this.#nodeOf(key);
        if (node.status !== "ready") await this.#open(node);
        const kvrocks = this.#kinds.of(node);
        if (kvrocks === undefined) {
          await this.#kinds.recognise(node);
          continue;
        }
        corkForThisTick(node);
        const reply = await send(node, kvrocks);
        if (kvrocks?.isOutOfStep) throw new StoreUnavailable("Kvrocks could not commit a transaction");
        if (performance.now() > sentAtMs + STALL_MS) this.#noteStall(this.#slotOf(key));
        // Elsewhere one answer proves nothing: another node, or the replicas, may still be away.
        if (node === this.#client && this.#replicationOf(node).wanted === 0) this.#outage.succeeded();
        return reply;
      } catch (cause) {
        const error = classify(cause);
        if (!(error instanceof StoreUnavailable)) throw error;
        this.#slotFailedAtMs.set(this.#slotOf(key), performance.now());
        if (this.#client instanceof Cluster) this.#refreshSlots(this.#client);
        if (!REDIRECTED.test(error.message) || performance.now() > sentAtMs + REDIRECT_FOR_MS) {
          // A connection that is still being made reports its own, more telling, error.
          if (this.#client.status === "ready") this.#outage.failed(error);
          throw error;
        }
        await sleep(25);
      }
    }
  }

  #nodeOf(key: string): Redis {
    const client = this.#client;
    if (!(client instanceof Cluster)) return client;
    const owner = client.slots[slotOf(key)]?.[0];
    const node = client.nodes("master").find(({ options }) => `${options.host}:${options.port}` === owner);
    if (!node) throw new StoreUnavailable("no node of the cluster serves that slot");
    return node;
  }

  /** Waits for a cluster node's first connection. Any other connection that is not ready is an outage. */
  async #open(node: Redis): Promise<void> {
    if (node === this.#client) throw new StoreUnavailable("not connected");
    await withDeadline(node.ping(), COMMAND_TIMEOUT_MS);
    this.#outage.succeeded();
  }

  #refreshedAtMs = 0;
  #refreshSlots(cluster: Cluster): void {
    if (performance.now() - this.#refreshedAtMs < 100) return;
    this.#refreshedAtMs = performance.now();
    cluster.refreshSlotsCache();
  }
}

/** The commands of one tick leave in one system call, and share one fsync in Redis. */
function corkForThisTick({ stream }: Redis): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}
