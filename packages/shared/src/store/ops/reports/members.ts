import { hostname } from "node:os";
import { Alarm, randomText, VERSION } from "@belfry/shared/platform";
import { command, readList, type Store } from "../../runtime/index.ts";

export interface Member {
  id: string;
  role: "poller" | "worker";
  version: string;
  host: string;
  pid: number;
  clockOffsetMs: number;
  partitions: number[];
  seenAtMs: number;
  /** It is a worker that takes its turn at looking for stalls. */
  rescues?: boolean;
  rescuedLastMinute?: number;
  /** Whether a poller reaches each server that it uses besides the store. */
  reaches?: { Kafka?: boolean; etcd?: boolean };
}

type News = Pick<Member, "partitions" | "rescues" | "rescuedLastMinute" | "reaches">;

export const REPORT_EVERY_MS = 1000;
const GONE_AFTER_MS = 3500;

/** A process's entry in the list behind `GET /v1/cluster`. No task depends on its being right. */
export class Membership {
  readonly id: string;
  readonly #store: Store;
  readonly #role: Member["role"];
  readonly #alarm = new Alarm();
  #news: News = { partitions: [] };

  constructor(store: Store, role: Member["role"]) {
    this.#store = store;
    this.#role = role;
    this.id = `${role}-${randomText(8)}`;
  }

  announce(news: Partial<News>): void {
    this.#news = { ...this.#news, ...news };
    this.#alarm.ring();
  }

  async report(signal: AbortSignal): Promise<void> {
    const { redis, keys, clock } = this.#store;
    const key = keys.meta("members");
    while (!signal.aborted) {
      const member: Member = {
        id: this.id,
        role: this.#role,
        version: VERSION,
        host: hostname(),
        pid: process.pid,
        clockOffsetMs: clock.offsetMs(),
        ...this.#news,
        seenAtMs: clock.realMs(),
      };
      await redis.commandEvenIfFull(key, "hset", this.id, JSON.stringify(member)).catch(() => undefined);
      await this.#alarm.wait(REPORT_EVERY_MS, signal);
    }
    await command(this.#store, "hdel", key, this.id).catch(() => undefined);
  }
}

/** The last report of each member, dead or alive, as it was written. */
export const readReports = (store: Store): Promise<string[]> => readList(store, "hvals", store.keys.meta("members"));

/** The live members. It also forgets the dead ones; one that was only slow writes its entry again. */
export async function listMembers(store: Store): Promise<Member[]> {
  const { keys, clock } = store;
  // One that a migration has shut out is listed until it stops. The first release's reports have no version.
  const members = (await readReports(store)).map((report): Member => ({ version: "0.1.0", ...JSON.parse(report) }));
  const gone = members.filter((member) => Math.abs(clock.realMs() - member.seenAtMs) > GONE_AFTER_MS);
  if (gone.length > 0) await command(store, "hdel", keys.meta("members"), ...gone.map((member) => member.id));
  return members.filter((member) => !gone.includes(member)).sort((a, b) => a.id.localeCompare(b.id));
}
