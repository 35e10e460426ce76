import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { range, until } from "@belfry/tests/until";
import { request } from "undici";
import type { History } from "./history.ts";
import { draw, pick } from "./random.ts";
import { startTarget } from "./target.ts";

const TICK_MS = 100;
const TIMEOUT_MS = 4000;
const MAX_ATTEMPTS = 8;
const GROUPED_TOGETHER = 5;
const MAX_OPEN_BATCHES = 100;
const GIVE_UP_AFTER_MS = 120_000;

/**
 * A steady mix of creates, replaces, moves and cancels against `apis`, with its history. If it `yields`, it sends less while
 * Belfry is behind, and does not make up for that. A machine that cannot take the rate would otherwise never recover.
 */
export async function startWorkload(
  apis,
  {
    perSecond = 200,
    changesPerSecond = 40,
    limits = {},
    isFormat1 = false,
    key = "",
    targetHost = undefined,
    yields = false,
  } = {},
) {
  const history: History = { tasks: [], interruptions: [], timeoutMs: TIMEOUT_MS, maxAttempts: MAX_ATTEMPTS };
  const target = await startTarget((id) => history.tasks[id], targetHost);
  const queue = `load-${randomUUID().slice(0, 8)}`;
  const path = `/v1/queues/${queue}`;
  const open = new Set();
  const refusals = { 503: 0, 507: 0, slowest503Ms: 0, redisAwayMs: 0, redisFullMs: 0 };
  let turn = 0;
  let openBatches = 0;
  let failure;
  /** An api that an upgrade has shut out answers 500. */
  let meetsOldApis = false;

  /** Sends until the outcome is known, as a careful client would, to each api in turn. */
  async function send(method, route, content?) {
    const sentAtMs = Date.now();
    for (let tries = 1; Date.now() < sentAtMs + GIVE_UP_AFTER_MS; tries++) {
      const triedAtMs = Date.now();
      const headers = key ? { authorization: `Bearer ${key}` } : {};
      const options = {
        method,
        headers,
        body: content && JSON.stringify(content),
        headersTimeout: 6000,
        bodyTimeout: 6000,
      };
      const reply = await request(apis[turn++ % apis.length].url + path + route, options)
        .then(async ({ statusCode, body }) => ({ status: statusCode, body: await body.json() }))
        .then((one) => (meetsOldApis && one.status === 500 ? undefined : one))
        .catch(() => undefined);
      if (reply?.status === 500 || reply?.status === 400)
        throw new Error(`${method} ${route}: ${JSON.stringify(reply.body)}`);
      if (reply?.status === 503 || reply?.body.results?.some(({ status }) => status === 503)) {
        refusals[503]++;
        refusals.slowest503Ms = Math.max(refusals.slowest503Ms, Date.now() - triedAtMs);
      } else if (reply) return { ...reply, tries, sentAtMs, answeredAtMs: Date.now() };
      await pause(Math.min(50 * tries, 500));
    }
    throw new Error(`${method} ${route} had no definite answer`);
  }

  function track(work) {
    const tracked = work.catch((error) => (failure ??= error)).finally(() => open.delete(tracked));
    open.add(tracked);
  }

  /** Around the task's time, where the races are. */
  async function change(task) {
    await pause(Math.max(0, task.runAtMs - 1000 + 1200 * draw("when", task.id) - Date.now()));
    const kind = pick(["replace", "move", "cancel"], "kind", task.id);
    const runAtMs = Date.now() + Math.floor(2000 * draw("to", task.id));
    const [method, content] = {
      replace: ["PUT", { runAt: runAtMs, payload: 2 }],
      move: ["PATCH", { runAt: runAtMs }],
      cancel: ["DELETE"],
    }[kind];
    const isFinal = kind === "cancel" && !isFormat1 && draw("final", task.id) < 0.5;
    const { id, group } = task;
    const route =
      `/tasks/${id}?${new URLSearchParams({ ...(isFinal && { final: "true" }), ...(group && { group }) })}`.replace(
        /\?$/,
        "",
      );
    const { status, sentAtMs, answeredAtMs, tries, body } = await send(method, route, content);
    // A try with an unknown outcome may have moved the task, which then ran and made the last try a 409.
    const movedBefore = kind === "move" && tries > 1 && Date.parse(body.task?.runAt) === runAtMs;
    task.change = { kind, tries, runAtMs, sentAtMs, answeredAtMs, status: movedBefore ? 200 : status };
    // As a relay would. If that brought the task back, the checker would find it delivered after its cancel.
    if (isFinal && status === 200) await send("POST", "/tasks", { id, group, runAt: task.runAtMs, payload: 1 });
  }

  /** A sixth of the tasks are in groups, a few in a row and due together. Each group gets about two a second. */
  function groupOf(number) {
    const run = Math.floor(number / GROUPED_TOGETHER);
    if (isFormat1 || run % 6 !== 0) return undefined;
    const names =
      draw("wide", run) < 0.25
        ? Object.keys(history.concurrencies)
        : range(Math.ceil(perSecond / 20)).map((n) => `g${n}`);
    return pick(names, "group", run);
  }

  async function createBatch(count) {
    const nowMs = Date.now();
    const tasks = range(count).map(() => {
      const [id, group] = [String(history.tasks.length), groupOf(history.tasks.length)];
      const task = {
        id,
        group,
        runAtMs: nowMs + Math.floor(3000 * draw("delay", group ? Math.floor(id / GROUPED_TOGETHER) : id)),
        create: undefined,
        change: undefined,
        deliveries: [],
        finalState: undefined,
      };
      history.tasks.push(task);
      return task;
    });
    const { body, sentAtMs, answeredAtMs, tries } = await send("POST", "/tasks/batch", {
      tasks: tasks.map(({ id, group, runAtMs }) => ({ id, group, runAt: runAtMs, payload: 1 })),
    });
    for (const [index, task] of tasks.entries()) {
      const { status } = body.results[index];
      if (status === 507) refusals[507]++;
      else if (status >= 300) throw new Error(JSON.stringify(body.results[index]));
      task.create = { sentAtMs, answeredAtMs, status };
      // An earlier try may still sit in a frozen api, and would rightly create the task anew after a cancel.
      if (tries === 1 && status === 201 && draw("changes", task.id) < changesPerSecond / perSecond) track(change(task));
    }
  }

  const settings = {
    target: { url: target.url },
    ...limits,
    timeout: `${TIMEOUT_MS}ms`,
    retry: { maxAttempts: MAX_ATTEMPTS, initialDelay: "100ms", maxDelay: "500ms" },
  };
  await send("PUT", "", settings);
  history.concurrencies = Object.fromEntries(
    range(isFormat1 ? 0 : Math.ceil(perSecond / 50)).map((n) => [`wide${n}`, 2]),
  );
  for (const [group, concurrency] of Object.entries(history.concurrencies))
    await send("PUT", `/groups/${group}`, { concurrency });
  const recent = () => history.tasks.slice(-20 * perSecond);
  const isBehind = ({ create, change, deliveries, runAtMs }) =>
    !create || (create.status < 300 && !change && deliveries.length === 0 && runAtMs < Date.now() - 1000);
  let [owed, tickedAtMs] = [0, Date.now()];
  const ticker = setInterval(() => {
    const secondsBehind = yields ? recent().filter(isBehind).length / perSecond : 0;
    // By the clock, so that a late tick does not lower the rate.
    owed += ((Date.now() - tickedAtMs) * perSecond) / 1000 / Math.max(1, secondsBehind ** 2);
    tickedAtMs = Date.now();
    const count = Math.min(Math.floor(owed), Math.ceil(perSecond / 2));
    if (count === 0 || openBatches >= MAX_OPEN_BATCHES) return;
    owed -= count;
    openBatches++;
    track(createBatch(count).finally(() => openBatches--));
  }, TICK_MS);

  return {
    queue,
    history,
    target,
    refusals,
    /** Waits until tasks that are sent from now on are acknowledged. */
    accepts(sinceMs = Date.now()) {
      return until(() => recent().some(({ create }) => create?.sentAtMs > sinceMs && create.status < 300));
    },
    /** Waits until a second's worth of the tasks that are sent from now on has been delivered. */
    flows(sinceMs = Date.now()) {
      return until(
        () =>
          recent().filter(({ create, deliveries }) => create?.sentAtMs > sinceMs && deliveries.length > 0).length >=
          perSecond,
        120_000,
      );
    },
    /** Runs a fault that may cut attempts short. */
    async interrupting(fault) {
      const fromMs = Date.now();
      await fault();
      history.interruptions.push({ fromMs, toMs: Date.now() });
    },
    /** The same, for an upgrade that returns once the old apis are gone. */
    async upgrading(steps) {
      meetsOldApis = true;
      await this.interrupting(steps);
      meetsOldApis = false;
    },
    /** The same, for a fault that returns as soon as Redis takes writes again. */
    async withoutRedis(fault) {
      await this.interrupting(fault);
      const { fromMs, toMs } = history.interruptions.at(-1);
      refusals.redisAwayMs = Math.max(refusals.redisAwayMs, toMs - fromMs);
    },
    /** Stops sending, lets Belfry drain, and reads how each task ended. What never drains is the checker's to report. */
    async finish(drainWithinMs = 120_000) {
      clearInterval(ticker);
      await until(() => open.size === 0, 2 * GIVE_UP_AFTER_MS);
      if (failure) throw failure;
      let quiet = 0;
      // Counts are not taken at one instant, so one reading of nothing is not proof.
      await until(async () => {
        const { counts } = (await send("GET", "")).body;
        quiet = counts.scheduled + counts.running === 0 ? quiet + 1 : 0;
        return quiet === 2;
      }, drainWithinMs).catch(() => undefined);
      for (let cursor = ""; cursor !== null; ) {
        const { items, nextCursor } = (await send("GET", `/tasks?limit=1000&cursor=${cursor}`)).body;
        for (const { id, state } of items) history.tasks[id].finalState = state;
        cursor = nextCursor;
      }
      return history;
    },
    close() {
      clearInterval(ticker);
      target.close();
    },
  };
}
