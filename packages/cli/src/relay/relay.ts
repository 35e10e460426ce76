import { Belfry } from "@belfry/client";
import { counter, type Log, messageOf, registry, renderReadings, SetupError, sleep } from "@belfry/shared/platform";
import type { Invocation } from "../commands/command.ts";
import { serveHealth } from "../services/health.ts";
import { Outbox, type Row } from "./outbox.ts";
import { type Sent, sendRows } from "./send.ts";

const IDLE_MS = 100;
const PUT_OFF_MS = 1000;
const REQUEST_MS = 10_000;
/** Well within a relay's turn. A task with `after` may take that long. */
const ROUND_WITHIN_MS = 25_000;

/** PostgreSQL's codes for what no waiting mends: a wrong password, database, table or right. */
const SETUP_FAULTS = /^(28|3D|42)/;

/** Says once that something fails, and once that it works again. */
function troubles(log: Log): (subject: string, error?: unknown) => void {
  const failing = new Set<string>();
  return (subject, error) => {
    if (error && !failing.has(subject)) log.warn(`${subject} wait, and will be sent again: ${messageOf(error)}`);
    if (!error && failing.delete(subject)) log.info(`${subject} go again`);
    if (error) failing.add(subject);
  };
}

async function scrape(outbox: Outbox): Promise<string> {
  const counts = Object.entries(await outbox.count().catch(() => ({})));
  const help = "Rows in the outbox, up to 100,000 of each state.";
  const series = counts.map(([state, count]): [{ state: string }, number] => [{ state }, count as number]);
  return `${await registry.metrics()}\n${await renderReadings([{ name: "belfry_relay_rows", help, series }])}`;
}

async function keepRelaying(outbox: Outbox, { settings, log, signal }: Invocation): Promise<void> {
  const access = { url: settings.url, apiKey: settings.apiKey ?? settings.adminKey, retries: 0, timeoutMs: REQUEST_MS };
  const settled = counter("belfry_relay_rows_total", "Rows that a relay has sent, or marked as refused.", {
    outcome: ["sent", "refused"],
  });
  // The queues that are put off come back together, since one may be waiting for another.
  const [note, putOff] = [troubles(log), new Set<string>()];
  let [isWell, hasBegun, putOffUntilMs] = [false, false, 0];

  async function send(rows: Row[]): Promise<Sent> {
    const result = await sendRows(new Belfry({ ...access, signal: AbortSignal.timeout(ROUND_WITHIN_MS) }), rows, [
      ...putOff,
    ]);
    for (const queue of new Set(result.sent.map((row) => row.queue)))
      if (!result.putOff.has(queue)) note(`The rows of the queue ${queue}`);
    for (const [queue, error] of result.putOff) {
      if (!putOff.has(queue)) putOffUntilMs = performance.now() + PUT_OFF_MS;
      putOff.add(queue);
      note(`The rows of the queue ${queue}`, error);
    }
    // The reason may quote a payload, so only the table has it.
    for (const [{ position }] of result.refused) log.warn({ position }, "a row was refused; its column error says why");
    for (const outcome of ["sent", "refused"] as const) settled.inc({ outcome }, result[outcome].length);
    // A round that settles nothing must not come again at once.
    if (result.sent.length + result.refused.length === 0) await sleep(IDLE_MS, signal);
    return result;
  }

  if (settings.listen)
    await serveHealth(settings.listen, { isReady: async () => isWell, scrape: () => scrape(outbox) });
  log.info(`belfry relay sends the rows of belfry_outbox to ${settings.url}`);
  while (!signal.aborted) {
    if (putOffUntilMs < performance.now()) putOff.clear();
    try {
      const hadRows = await outbox.round([...putOff], send);
      [isWell, hasBegun] = [true, true];
      note("All rows");
      if (!hadRows) await sleep(IDLE_MS, signal);
    } catch (error) {
      const { code = "" } = error as { code?: string };
      if (!hasBegun && SETUP_FAULTS.test(code))
        throw new SetupError(
          `PostgreSQL says: ${messageOf(error)}.${code === "42P01" ? " Make it with --install." : ""}`,
        );
      isWell = false;
      note("All rows", error);
      await sleep(PUT_OFF_MS, signal);
    }
  }
}

/** Sends the rows of an outbox to Belfry, and deletes them. */
export async function relay(invocation: Invocation, options: { from?: string; install?: boolean }): Promise<void> {
  const { from = invocation.settings.relayFrom ?? "", install } = options;
  if (!/^postgres(ql)?:\/\//.test(from))
    throw new SetupError("--from must be a URL like postgres://user:password@host/database.");
  const outbox = new Outbox(from);
  try {
    if (!install) return await keepRelaying(outbox, invocation);
    await outbox
      .install()
      .catch((error) => Promise.reject(new SetupError(`The table was not made: ${messageOf(error)}.`)));
    invocation.log.info("The table belfry_outbox is there.");
  } finally {
    await outbox.close();
  }
}
