import { Redis, type RedisOptions } from "ioredis";
import { type Address, formatAddress } from "../address.ts";
import { chunks } from "../group.ts";

/** What one sentinel believes. */
export interface View {
  id: string;
  primary: Address;
  /** It rises with each new primary. */
  epoch: number;
  replicas: number;
  sentinels: number;
  missesPrimary: boolean;
  isFailingOver: boolean;
}

/** A sentinel takes two steps of its timer, each of 50 ms or more, from the start of a failover to the promotion. */
const VIEWS_HOLD_FOR_MS = 100;
/** How long the others are waited for once most have answered. */
const STRAGGLERS_MS = 20;
const IDLE_MS = 5000;

const fieldsOf = (reply: unknown): Record<string, string> => Object.fromEntries(chunks(reply as string[], 2));
const addressIn = ({ ip, port }: Record<string, string>): Address => ({ host: String(ip), port: Number(port) });

/** Those that have heard of the latest primary. */
export const newestOf = (views: View[]): View[] =>
  views.filter(({ epoch }) => views.every((other) => other.epoch <= epoch));

export const areMost = (views: View[]): boolean =>
  views.some(({ sentinels }) => 2 * new Set(views.map(({ id }) => id)).size > sentinels);

/** Asks all the sentinels of a set at once, so that a silent one costs no time. It hangs up when nobody asks. */
export class Sentinels {
  readonly #name: string;
  readonly #optionsFor: (address: Address) => RedisOptions;
  readonly #addresses: Map<string, Address>;
  readonly #clients = new Map<Address, Redis>();
  #latest: { askedAtMs: number; views: Promise<View[]> } | undefined;
  readonly #idle = setTimeout(() => {
    for (const client of this.#clients.values()) client.disconnect();
  }, IDLE_MS).unref();

  constructor(name: string, addresses: Address[], optionsFor: (address: Address) => RedisOptions) {
    this.#name = name;
    this.#addresses = new Map(addresses.map((address) => [formatAddress(address), address]));
    this.#optionsFor = optionsFor;
  }

  /** No replica had been promoted, at the time of this call, by a sentinel whose view shows no failover. It fails if none answers. */
  views(): Promise<View[]> {
    if (!this.#latest || performance.now() > this.#latest.askedAtMs + VIEWS_HOLD_FOR_MS)
      this.#latest = { askedAtMs: performance.now(), views: this.#askAll() };
    return this.#latest.views;
  }

  #askAll(): Promise<View[]> {
    this.#idle.refresh();
    return new Promise((resolve, reject) => {
      const views: View[] = [];
      const errors: Error[] = [];
      const asking = [...this.#addresses.values()].map(async (address) => {
        await this.#ask(address).then(
          (view) => views.push(view),
          (error) => errors.push(error),
        );
        // After a stall of this process, timers run before sockets are read.
        if (areMost(views)) setTimeout(() => setImmediate(resolve, views), STRAGGLERS_MS);
      });
      // A refusal says more than a connection that failed.
      void Promise.all(asking).then(() =>
        views.length > 0 ? resolve(views) : reject(errors.find(({ name }) => name === "ReplyError") ?? errors[0]),
      );
    });
  }

  async #ask(address: Address): Promise<View> {
    const client = this.#clientOf(address);
    const [id, reply] = await Promise.all([client.call("sentinel", "myid"), this.#about(client, "master")]);
    const fields = fieldsOf(reply);
    const sentinels = Number(fields["num-other-sentinels"]) + 1;
    // The URL need not name them all.
    if (this.#addresses.size < sentinels) {
      const others = ((await this.#about(client, "sentinels")) as unknown[]).map(fieldsOf).map(addressIn);
      for (const other of others)
        if (!this.#addresses.has(formatAddress(other))) this.#addresses.set(formatAddress(other), other);
    }
    // The leader of a failover has the new epoch, and still this address, until every replica follows.
    const [host, port] = fields["failover-state"]
      ? ((await this.#about(client, "get-master-addr-by-name")) as string[])
      : [fields.ip, fields.port];
    const isReplaced = host !== fields.ip || port !== fields.port;
    return {
      id: String(id),
      primary: { host: String(host), port: Number(port) },
      epoch: Number(fields["config-epoch"]),
      replicas: Number(fields["num-slaves"]),
      sentinels,
      missesPrimary: !isReplaced && String(fields.flags).includes("s_down"),
      isFailingOver: !isReplaced && "failover-state" in fields,
    };
  }

  #about(client: Redis, what: string): Promise<unknown> {
    return client.call("sentinel", what, this.#name);
  }

  #clientOf(address: Address): Redis {
    const kept = this.#clients.get(address);
    if (kept && kept.status !== "end") return kept;
    const client = new Redis({ ...this.#optionsFor(address), retryStrategy: null, enableReadyCheck: false });
    // Its commands fail too, and those are reported.
    this.#clients.set(
      address,
      client.on("error", () => undefined),
    );
    return client;
  }
}
