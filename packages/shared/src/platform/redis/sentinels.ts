import { Redis, type RedisOptions } from "ioredis";
import { type Address, formatAddress } from "../address.ts";
import { chunks } from "../group.ts";

/** What one sentinel believed, in answer to a question of that time on the monotonic clock. */
export interface View {
  id: string;
  askedAtMs: number;
  primary: Address;
  /** It rises with each new primary. */
  epoch: number;
  replicas: number;
  sentinels: number;
  missesPrimary: boolean;
  isFailingOver: boolean;
}

export interface Views {
  /** The last of each sentinel, also of one that is late or has fallen silent, that has heard of the latest primary. */
  latest: View[];
  /** Those of them that have just been given. */
  fresh: View[];
}

/** A sentinel takes two steps of its timer, each of 50 ms or more, from the start of a failover to the promotion. */
const FRESH_FOR_MS = 100;
/** How long the others are waited for once most have answered. */
const STRAGGLERS_MS = 20;
/** Longer than a failover takes. A connection that nobody uses is kept as long. */
const REMEMBER_FOR_MS = 10_000;

const fieldsOf = (reply: unknown): Record<string, string> => Object.fromEntries(chunks(reply as string[], 2));

const countOf = (views: View[]): number => new Set(views.map(({ id }) => id)).size;

export const areMost = (views: View[]): boolean => views.some(({ sentinels }) => 2 * countOf(views) > sentinels);

/** Asks all the sentinels of a set at once, so that a silent one costs no time. It hangs up when nobody asks. */
export class Sentinels {
  readonly #name: string;
  readonly #optionsFor: (address: Address) => RedisOptions;
  readonly #given: Address[];
  #learnt: Address[] = [];
  #learntAtMs = Number.NEGATIVE_INFINITY;
  readonly #clients = new Map<string, Redis>();
  readonly #views = new Map<string, View>();
  #round: { askedAtMs: number; ended: Promise<void> } | undefined;
  readonly #idle = setTimeout(() => this.#hangUp([...this.#given, ...this.#learnt]), REMEMBER_FOR_MS).unref();

  constructor(name: string, addresses: Address[], optionsFor: (address: Address) => RedisOptions) {
    this.#name = name;
    this.#given = addresses;
    this.#optionsFor = optionsFor;
  }

  /** A sentinel whose fresh view shows no failover had promoted no replica at the time of this call. It fails if none answers. */
  async views(): Promise<Views> {
    const nowMs = performance.now();
    if (!this.#round || nowMs > this.#round.askedAtMs + FRESH_FOR_MS)
      this.#round = { askedAtMs: nowMs, ended: this.#askAll(nowMs) };
    await this.#round.ended;
    for (const [id, { askedAtMs }] of this.#views) if (askedAtMs < nowMs - REMEMBER_FOR_MS) this.#views.delete(id);
    const all = [...this.#views.values()];
    const latest = all.filter(({ epoch }) => all.every((other) => other.epoch <= epoch));
    return { latest, fresh: latest.filter(({ askedAtMs }) => askedAtMs >= nowMs - FRESH_FOR_MS) };
  }

  #askAll(askedAtMs: number): Promise<void> {
    this.#idle.refresh();
    return new Promise((resolve, reject) => {
      const answers = new Map<Address, View>();
      const errors: Error[] = [];
      const asking = [...this.#given, ...this.#learnt].map(async (address) => {
        await this.#ask(address, askedAtMs).then(
          (view) => answers.set(address, view),
          (error) => errors.push(error),
        );
        // After a stall of this process, timers run before sockets are read.
        if (areMost([...answers.values()])) setTimeout(() => setImmediate(resolve), STRAGGLERS_MS);
      });
      void Promise.all(asking).then(() => {
        // A refusal says more than a connection that failed.
        if (answers.size === 0) return reject(errors.find(({ name }) => name === "ReplyError") ?? errors[0]);
        return this.#findOthers(answers).then(resolve, resolve);
      });
    });
  }

  async #ask(address: Address, askedAtMs: number): Promise<View> {
    const client = this.#clientOf(address);
    const [id, reply, named] = await Promise.all([
      client.call("sentinel", "myid"),
      client.call("sentinel", "master", this.#name),
      client.call("sentinel", "get-master-addr-by-name", this.#name),
    ]);
    const [fields, [host, port]] = [fieldsOf(reply), named as string[]];
    // Until every replica follows, the leader of a failover has the new epoch beside the old primary's fields.
    const isReplaced = host !== fields.ip || port !== fields.port;
    const view = {
      id: String(id),
      askedAtMs,
      primary: { host: String(host), port: Number(port) },
      epoch: Number(fields["config-epoch"]),
      replicas: Number(fields["num-slaves"]),
      sentinels: Number(fields["num-other-sentinels"]) + 1,
      missesPrimary: !isReplaced && String(fields.flags).includes("s_down"),
      isFailingOver: !isReplaced && "failover-state" in fields,
    };
    this.#views.set(view.id, view);
    return view;
  }

  /** The URL need not name them all, and one may come back at another address. */
  async #findOthers(answers: Map<Address, View>): Promise<void> {
    const [address, { sentinels }] = [...answers][0] as [Address, View];
    if (countOf([...answers.values()]) >= sentinels || performance.now() < this.#learntAtMs + REMEMBER_FOR_MS) return;
    this.#learntAtMs = performance.now();
    const listed = (await this.#clientOf(address).call("sentinel", "sentinels", this.#name)) as unknown[];
    const others = listed
      .map(fieldsOf)
      .filter(({ runid }) => this.#given.every((given) => answers.get(given)?.id !== runid))
      .map(({ ip, port }) => ({ host: String(ip), port: Number(port) }));
    const learnt = this.#given.includes(address) ? others : [address, ...others];
    const kept = [...this.#given, ...learnt].map(formatAddress);
    this.#hangUp(this.#learnt.filter((former) => !kept.includes(formatAddress(former))));
    this.#learnt = learnt;
  }

  #hangUp(addresses: Address[]): void {
    for (const name of addresses.map(formatAddress)) {
      this.#clients.get(name)?.disconnect();
      this.#clients.delete(name);
    }
  }

  #clientOf(address: Address): Redis {
    const kept = this.#clients.get(formatAddress(address));
    if (kept && kept.status !== "end") return kept;
    const client = new Redis({ ...this.#optionsFor(address), retryStrategy: null, enableReadyCheck: false });
    // Its commands fail too, and those are reported.
    client.on("error", () => undefined);
    this.#clients.set(formatAddress(address), client);
    return client;
  }
}
