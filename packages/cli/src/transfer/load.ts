import {
  BatchError,
  ConnectionError,
  type NewSchedule,
  type NewTask,
  type QueueClient,
  type QueueSettings,
} from "@belfry/client";
import { checked, preview, toTiming } from "@belfry/shared/input";
import { DAY_MS, explain } from "@belfry/shared/model";
import { printable } from "../manage/output.ts";
import { complete, isPast } from "./complete.ts";
import { type Outcome, Rehearsal } from "./rehearsal.ts";
import { type Defaults, type Good, itemOf, type Row, type Source } from "./row.ts";

const BATCH_ROWS = 1000;
const BATCHES_AT_ONCE = 3;
/** Rows can be large, so a batch also closes after this many reads of its source. */
const BATCH_READS = 32;
const MAX_RULES_CHECKED = 100_000;

export interface Totals {
  rows: number;
  /** In a dry run, the rows that would be. */
  imported: number;
  alreadyThere: number;
  failed: number;
}

/** Sends a source's rows to a queue, and reports on standard error its progress and, in order, each row that fails. */
export class Loader {
  readonly totals: Totals = { rows: 0, imported: 0, alreadyThere: 0, failed: 0 };
  /** Imported tasks whose time had passed. */
  past = 0;
  readonly #beganAtMs = Date.now();
  readonly #inTwoDays = new Date(this.#beganAtMs + 2 * DAY_MS).toISOString();
  readonly #queue: QueueClient;
  readonly #options: Defaults & { dryRun?: boolean };
  /** Why rows failed, until their batch has its turn to be reported. */
  readonly #causes = new Map<Row, string>();
  readonly #failedTags = new Set<string>();
  readonly #rules = new Set<string>();
  readonly #rehearsal = new Rehearsal();
  #settings: Promise<QueueSettings> | undefined;

  constructor(queue: QueueClient, options: Defaults & { dryRun?: boolean }) {
    this.#queue = queue;
    this.#options = options;
  }

  async load(source: Source): Promise<void> {
    const { isTTY } = process.stderr;
    const progress = setInterval(
      () => this.#say(`${this.totals.rows} rows read, ${this.totals.failed} failed`, isTTY ? "" : "\n"),
      isTTY ? 200 : 5000,
    );
    const sending: { names: Set<string>; sent: Promise<void> }[] = [];
    let reported = Promise.resolve();
    let [batch, reads] = [[] as Row[], 0];
    const flush = async (): Promise<void> => {
      const rows = batch;
      [batch, reads] = [[], 0];
      const good = rows.filter((row): row is Good => !this.#causes.has(row));
      const names = good.map(itemOf).map(({ id, group }) => (group === undefined ? String(id) : `\n${group}`));
      // So that of two rows with one id the first is kept, and a group's rows are accepted in their order.
      // A task that waits for others must come after them.
      const hasWaiters = good.some((row) => "task" in row && row.task.after);
      const ahead = sending.filter((other) => hasWaiters || names.some((name) => other.names.has(name)));
      const sent = Promise.all(ahead.map((other) => other.sent)).then(async () => {
        const isWaiter = (row: Good): boolean => "task" in row && row.task.after?.tag !== undefined;
        const firstWaiter = good.findIndex(isWaiter);
        if (firstWaiter < 0) return this.#send(good);
        await this.#send(good.slice(0, firstWaiter));
        for (const row of good.slice(firstWaiter)) {
          const refusal = this.#refusalOfMembers(row);
          if (refusal) this.#fail(row, refusal);
        }
        await this.#send(good.slice(firstWaiter).filter((row) => !this.#causes.has(row)));
      });
      reported = Promise.allSettled([reported, sent]).then(() => this.#report(rows));
      if (sending.push({ names: new Set(names), sent }) === BATCHES_AT_ONCE) await sending.shift()?.sent;
    };
    try {
      for await (const rows of source) {
        for (const row of rows) {
          this.totals.rows++;
          const refusal = complete(row, this.#options) ?? (await this.#refusalOfTarget(row as Good));
          if (refusal) this.#fail(row, refusal);
          if (batch.push(row) === BATCH_ROWS) await flush();
        }
        if (++reads >= BATCH_READS) await flush();
      }
      await flush();
      await Promise.all(sending.map(({ sent }) => sent));
    } finally {
      await reported;
      this.#report(batch);
      clearInterval(progress);
      if (isTTY) this.#say("", "");
    }
  }

  /** It would run without them. */
  #refusalOfMembers(row: Good): string | undefined {
    const tag = "task" in row ? row.task.after?.tag : undefined;
    return tag !== undefined && this.#failedTags.has(tag)
      ? `it is after the tag ${tag}, and a row with that tag has failed`
      : undefined;
  }

  async #refusalOfTarget(row: Good): Promise<string | undefined> {
    const hasOwn = Boolean(itemOf(row).target);
    // The api says that itself.
    if (hasOwn && !this.#options.dryRun) return undefined;
    this.#settings ??= this.#queue.get().catch((error) => {
      if (hasOwn && error instanceof ConnectionError) this.#rehearsal.goAlone();
      else if (error.code !== "queue_not_found") throw error;
      return {};
    });
    const { pull, target } = await this.#settings;
    if (hasOwn) return pull ? "it has a url, and a pull queue delivers nothing" : undefined;
    const { path, group } = itemOf(row);
    // The api knows whether its group has one.
    if (pull || target || group !== undefined) return undefined;
    return path
      ? "it has a path, and the queue has no target to append that to; give the queue one"
      : "it has no url, and the queue has no target; give --url";
  }

  async #ask(tasks: NewTask[], schedules: (NewSchedule & { id: string })[]): Promise<Outcome[]> {
    const { dryRun } = this.#options;
    const resultsOf = (error: unknown): Outcome[] | Promise<never> =>
      error instanceof BatchError ? error.results : Promise.reject(error);
    return [
      ...(await this.#queue.tasks.createMany(tasks, { dryRun }).catch(resultsOf)),
      ...(await this.#queue.schedules.putMany(schedules, { ifAbsent: true, dryRun }).catch(resultsOf)),
    ];
  }

  async #send(given: Good[]): Promise<void> {
    const tasks = given.filter((row) => "task" in row);
    const schedules = given.filter((row) => "schedule" in row);
    const rows = [...tasks, ...schedules];
    const ask = (): Promise<Outcome[]> =>
      this.#ask(
        tasks.map(({ task }) => task),
        schedules.map(({ schedule }) => schedule),
      );
    const results = await (this.#options.dryRun ? this.#rehearsal.judge(rows, ask) : ask());
    // It is no fault of the row, and every later one would fail too.
    const stops = ({ status }: Outcome): boolean => status === 0 || status === 429 || status >= 500;
    for (const [index, row] of rows.entries()) {
      const result = results[index] as Outcome;
      const { id, status, error } = result;
      if ((status === 409 && !error?.code?.startsWith("after_")) || status === 412)
        this.#fail(
          row,
          `a different ${"task" in row ? "task" : "schedule"} has the id ${id}, in the queue or in this file`,
        );
      else if (!error) this.#count(row, status === 201 ? "imported" : "alreadyThere");
      else if (!stops(result)) this.#fail(row, error.message);
      if (status < 300 && !error && "schedule" in row) await this.#warnOfRule(row.where, row.schedule);
    }
    const stopped = results.find(stops);
    if (stopped) throw stopped.error;
  }

  #count(row: Good, total: "imported" | "alreadyThere"): void {
    this.totals[total]++;
    if (total === "imported" && "task" in row && isPast(row.task, this.#beganAtMs, this.#inTwoDays)) this.past++;
  }

  /** Once for each rule that another scheduler would read differently. */
  async #warnOfRule(where: string, { cron, dialect }: NewSchedule): Promise<void> {
    if (!cron || dialect || this.#rules.size === MAX_RULES_CHECKED || this.#rules.has(cron)) return;
    this.#rules.add(cron);
    const { warnings } = explain(await toTiming(checked(preview, { cron }), Date.now()));
    for (const warning of warnings) this.#say(`Warning for ${where}: ${warning}`, "\n");
  }

  #fail(row: Row, cause: string): void {
    this.totals.failed++;
    if ("task" in row && this.#failedTags.size < MAX_RULES_CHECKED)
      for (const tag of row.task.tags ?? []) this.#failedTags.add(tag);
    this.#causes.set(row, cause.replace("or a timezone such", "or a --timezone such"));
  }

  #report(rows: Row[]): void {
    for (const row of rows) {
      const cause = this.#causes.get(row);
      if (this.#causes.delete(row)) this.#say(`${row.where}: ${cause}`, "\n");
    }
  }

  #say(text: string, end: string): void {
    process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${printable(text)}${end}`);
  }
}
