import { chunks, createClient, messageOf, parseRedisUrl, SetupError, withDeadline } from "@belfry/shared/platform";
import type { Row } from "../row.ts";
import { jobRow, type Mapping, schedulerRows } from "./jobs.ts";

const PAGE = 500;
/** A delayed job's score is its time, with 12 more bits to order those of one millisecond. */
const SCORES_PER_MS = 4096;

const NOT_COPIED = { active: "llen", failed: "zcard", "waiting-children": "zcard" };

export interface BullMqSource extends Mapping {
  redisUrl: string;
  prefix: string;
  queue: string;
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

  /** Pages of a set's ids with their scores, or of a list's ids. */
  async function* entries(name: string): AsyncGenerator<[id: string, score?: number][]> {
    const key = base + name;
    if ((await redis.type(key)) === "list") {
      for (let from = 0, length = await redis.llen(key); from < length; from += PAGE)
        yield (await redis.lrange(key, from, from + PAGE - 1)).map((id) => [id]);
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

  async function rowOf(name: string, id: string, score = 0): Promise<Row[]> {
    const stored = await redis.hgetall(base + (name === "repeat" ? `repeat:${id}` : id));
    try {
      if (name === "repeat")
        return schedulerRows(id, stored, score, await isLeftToSchedule(id, `repeat:${id}:${score}`), source);
      // It may have gone meanwhile.
      if (!stored.timestamp || (stored.rjk && (await isLeftToSchedule(stored.rjk, id)))) return [];
      return [jobRow(id, stored, name === "delayed" ? Math.floor(score / SCORES_PER_MS) : undefined, source)];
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
    // In the order in which jobs move, so that one which moves on meanwhile is still found.
    for (const name of ["repeat", "delayed", "prioritized", "paused", "wait"]) {
      for await (const page of entries(name))
        yield (await Promise.all(page.map(([id, score]) => rowOf(name, id, score)))).flat();
    }
    for (const [name, command] of Object.entries(NOT_COPIED))
      leaves(`${name} jobs, which are not copied`, Number(await redis.call(command, base + name)));
    const meta = await redis.hgetall(`${base}meta`);
    if (meta.paused) leaves("the queue is paused (this one is not; use belfry queues pause)", 1);
    if (meta.concurrency || meta.max) leaves("the queue has a concurrency or a rate limit (use belfry queues set)", 1);
  } finally {
    redis.disconnect();
  }
}
