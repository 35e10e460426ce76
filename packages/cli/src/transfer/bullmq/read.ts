import type { QueueSettings } from "@belfry/client";
import { chunks, createClient, messageOf, parseRedisUrl, SetupError, withDeadline } from "@belfry/shared/platform";
import type { Row } from "../row.ts";
import { jobRow, levelsOf, type Mapping, schedulerRows } from "./jobs.ts";

const PAGE = 500;
/** A delayed job's score is its time, with 12 more bits to order those of one millisecond. */
const SCORES_PER_MS = 4096;

/** Work that is still to be done, and that a copy would do twice or too soon. */
const LEFT_BEHIND = {
  active: "it is active in BullMQ, and is not copied; let it end or go back to waiting, and import again",
  "waiting-children": "it waits for its children in BullMQ, and is not copied; let the flow end there",
};

/** What holds a BullMQ queue's jobs back. */
export type Brakes = Pick<QueueSettings, "concurrency" | "rate"> & { paused: boolean };

export interface BullMqSource extends Omit<Mapping, "levelOf"> {
  redisUrl: string;
  prefix: string;
  queue: string;
  /** Called before the first row. */
  adopt(brakes: Brakes): Promise<void>;
}

/** A BullMQ queue's delayed and waiting jobs, and its job schedulers. It sends Redis nothing but reads. */
export async function* bullMqRows(
  source: BullMqSource,
  leaves: (what: string, count: number) => void,
): AsyncGenerator<Row[]> {
  const url = parseRedisUrl(source.redisUrl);
  if (!url) throw new SetupError("--from-bullmq must be a Redis URL, like redis://localhost:6379.");
  const redis = createClient({ url, minReplicas: 0 });
  const beganAtMs = Date.now();
  const base = `${source.prefix}:${source.queue}:`;

  /** Pages of a set's ids with their scores, or of a list's ids in the order in which BullMQ would take them, with rising times. */
  async function* entries(name: string): AsyncGenerator<[id: string, score?: number][]> {
    const key = base + name;
    if ((await redis.type(key)) === "list") {
      // From the newest, since workers take from the other end, and that must shift no page and no time.
      const times = new Map<string, number>();
      let atMs = Number.POSITIVE_INFINITY;
      for (let from = 0, length = await redis.llen(key); from < length; from += PAGE) {
        const ids = (await redis.lrange(key, from, from + PAGE - 1)).filter((id) => !times.has(id));
        const added = await Promise.all(ids.map((id) => redis.hget(base + id, "timestamp")));
        for (const [index, id] of ids.entries()) {
          // Belfry goes by time alone, so no two may share one.
          atMs = Math.min(Number(added[index]) || atMs, atMs - 1);
          times.set(id, atMs);
        }
      }
      yield* chunks([...times].reverse(), PAGE);
      return;
    }
    let cursor = "0";
    do {
      const [next, flat] = await redis.zscan(key, cursor, "COUNT", PAGE);
      yield chunks(flat, 2).map(([id = "", score]) => [id, Number(score)]);
      cursor = next;
    } while (cursor !== "0");
  }

  /** Whether a job is its scheduler's next run, and still ahead. A retry, or a run that is due, is copied like any job. */
  async function isLeftToSchedule(schedulerId: string, jobId: string): Promise<boolean> {
    const [nextAtMs, score, runs] = await Promise.all([
      redis.zscore(`${base}repeat`, schedulerId),
      redis.zscore(`${base}delayed`, jobId),
      redis.hget(`${base}repeat:${schedulerId}`, "ic"),
    ]);
    return runs !== null && jobId === `repeat:${schedulerId}:${nextAtMs}` && Number(score) / SCORES_PER_MS > beganAtMs;
  }

  async function prioritiesInUse(): Promise<Set<number>> {
    const used = new Set<number>(
      (await redis.exists(`${base}wait`)) + (await redis.exists(`${base}paused`)) > 0 ? [0] : [],
    );
    // A job scheduler has the priority of its next job.
    for (const name of ["delayed", "prioritized"])
      for await (const page of entries(name))
        for (const priority of await Promise.all(page.map(([id]) => redis.hget(base + id, "priority"))))
          used.add(Number(priority));
    return used;
  }

  async function rowOf(mapping: Mapping, name: string, id: string, score = 0): Promise<Row[]> {
    const stored = await redis.hgetall(base + (name === "repeat" ? `repeat:${id}` : id));
    try {
      if (name === "repeat")
        return schedulerRows(id, stored, score, await isLeftToSchedule(id, `repeat:${id}:${score}`), mapping);
      // It may have gone meanwhile.
      if (!stored.timestamp || (stored.rjk && (await isLeftToSchedule(stored.rjk, id)))) return [];
      const times: Record<string, number> = {
        delayed: Math.floor(score / SCORES_PER_MS),
        prioritized: Number(stored.timestamp),
      };
      return [jobRow(id, stored, times[name] ?? score, mapping)];
    } catch (error) {
      return [{ where: `job ${id}`, error: `it is not as BullMQ writes one: ${messageOf(error)}` }];
    }
  }

  try {
    await withDeadline(new Promise((resolve, reject) => redis.once("ready", resolve).on("error", reject)), 5000).catch(
      (error) => {
        throw new SetupError(`BullMQ's Redis did not answer: ${messageOf(error)}.`);
      },
    );
    if ((await redis.exists(`${base}meta`)) + (await redis.exists(`${base}id`)) === 0) {
      throw new SetupError(
        `That Redis has no BullMQ queue under ${base}. Name it with --source-queue, and its prefix with --prefix.`,
      );
    }
    const { paused, concurrency, max, duration } = await redis.hgetall(`${base}meta`);
    await source.adopt({
      paused: Boolean(paused),
      concurrency: Number(concurrency) || undefined,
      rate: max ? { limit: Number(max), per: `${Number(duration)}ms` } : undefined,
    });
    const mapping = { ...source, levelOf: levelsOf(await prioritiesInUse()) };
    // In the order in which jobs move, so that one which moves on meanwhile is still found.
    for (const name of ["repeat", "delayed", "prioritized", "paused", "wait"]) {
      for await (const page of entries(name))
        yield (await Promise.all(page.map(([id, score]) => rowOf(mapping, name, id, score)))).flat();
    }
    for (const [name, error] of Object.entries(LEFT_BEHIND))
      for await (const page of entries(name)) yield page.map(([id]) => ({ where: `job ${id}`, error }));
    leaves("failed jobs, which are not copied", await redis.zcard(`${base}failed`));
  } finally {
    redis.disconnect();
  }
}
