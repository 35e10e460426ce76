// QStash's log, which is told from what each task remembers.
import { badField } from "@belfry/shared/input";
import { bodyOf, durationMs, STATES, type Task } from "@belfry/shared/model";
import { indexesFor, logFor } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { PAGE_BYTES, position } from "../tasks/filter.ts";
import { UNFINISHED } from "./messages.ts";
import { QUEUE, type Request, type Route } from "./route.ts";
import { findPage, readSearch, withBodies } from "./search.ts";
import { messageView } from "./views.ts";

const EVENT_STATES = [
  "CREATED",
  "ACTIVE",
  "ERROR",
  "RETRY",
  "DELIVERED",
  "FAILED",
  "CANCEL_REQUESTED",
  "CANCELED",
  "IN_PROGRESS",
] as const;

interface Event {
  time: number;
  state: (typeof EVENT_STATES)[number];
  nextDeliveryTime?: number;
  error?: string;
  responseStatus?: number;
  responseBody?: string;
}

/** `skip` is how many events of the first task an earlier page had. */
const place = z.object({ from: position.optional(), skip: z.int().min(0) });

/** Newest first. */
function eventsOf(task: Task, nowMs: number): Event[] {
  const { history, state, finishedAtMs, changedBy } = task;
  const events: Event[] = [{ time: task.createdAtMs, state: "CREATED", nextDeliveryTime: task.runAtMs }];
  for (const [
    index,
    { startedAtMs, durationMs: tookMs, status: responseStatus, error, response },
  ] of history.entries()) {
    const time = startedAtMs + tookMs;
    const nextDeliveryTime = history[index + 1]?.startedAtMs ?? (finishedAtMs ? undefined : task.dueAtMs);
    events.push({ time: startedAtMs, state: "ACTIVE" });
    events.push({ time, state: error ? "ERROR" : "DELIVERED", responseStatus, error, responseBody: response });
    if (error && nextDeliveryTime) events.push({ time, state: "RETRY", nextDeliveryTime });
  }
  const last = events.at(-1) as Event;
  const add = (newest: Event["state"], atMs: number, more = {}): number =>
    events.push({ ...more, state: newest, time: Math.max(atMs, last.time) });
  if (state === "running") add("ACTIVE", Math.min(task.dueAtMs, nowMs));
  if (changedBy?.action === "cancel") add("CANCEL_REQUESTED", changedBy.atMs);
  if (state === "cancelled") add("CANCELED", finishedAtMs ?? 0);
  if (state === "dead" || state === "expired") add("FAILED", finishedAtMs ?? 0, last.state === "ERROR" && last);
  return events.reverse();
}

/** What every event of a message has. Some names differ from those of the message itself. */
function aboutMessage(task: Task): object {
  const { callbackHeader, failureCallbackHeader, retryDelayExpression, ...view } = messageView(task);
  return {
    ...view,
    ...{ body: bodyOf(task).toString("base64") || undefined, bodyBase64: undefined },
    ...{
      callbackHeaders: callbackHeader,
      failureCallbackHeaders: failureCallbackHeader,
      retryDelayExpr: retryDelayExpression,
    },
    timeout: task.spec.timeout && durationMs(task.spec.timeout),
  };
}

export function eventRoutes({ store, cursors }: ApiContext): Route[] {
  async function list(request: Request): Promise<object> {
    const { filter, accepts, isInDates, given, cursor, count: asked } = readSearch(request, STATES, ["state"]);
    if (given.state?.some((state) => !EVENT_STATES.some((known) => known === state)))
      throw badField("state", `must be one of ${EVENT_STATES.join(", ")}`);
    const [count, nowMs] = [given.count ? asked : 100, Math.floor(store.clock.nowMs())];
    const wantedOf = (task: Task): Event[] =>
      eventsOf(task, nowMs).filter(({ time, state }) => isInDates(time) && (given.state?.includes(state) ?? true));
    const indexes =
      (filter.ids ?? filter.tag)
        ? indexesFor(store, QUEUE, filter)
        : [logFor(store, QUEUE, filter), ...indexesFor(store, QUEUE, { ...filter, states: UNFINISHED })];
    const { from, skip } = cursors.decode(cursor, place) ?? { skip: 0 };
    const page = await withBodies(
      store,
      await findPage(store, indexes, (task) => accepts(task) && wantedOf(task).length > 0, count, from),
    );

    const events: Event[] = [];
    let [next, bytes] = [page.next && { from: page.next as typeof from, skip: 0 }, 0];
    filling: for (const [index, { task, before }] of page.found.entries()) {
      const about = aboutMessage(task);
      for (const [at, event] of wantedOf(task).entries()) {
        if (index === 0 && at < skip) continue;
        if (events.length === count || bytes > PAGE_BYTES) {
          next = { from: before, skip: at };
          break filling;
        }
        events.push({ ...about, ...event });
        bytes += task.payload.length;
      }
    }
    return { events: events.sort((a, b) => b.time - a.time), cursor: cursors.encode(next) ?? undefined };
  }

  return [
    ["GET", "/events", "read", list],
    ["GET", "/logs", "read", list],
  ];
}
