import {
  type Attempt,
  DEFAULT_PRIORITY,
  errorKindOf,
  fullId,
  groupOf,
  lastErrorOf,
  ownId,
  STATES,
  type State,
  scheduleIdOf,
  type Task,
} from "@belfry/shared/model";
import type { Store } from "../../runtime/index.ts";
import { groupedIdIndex, lineIndex, waitersIndex } from "./group-indexes.ts";
import { type Index, idIndex, stateIndex, tagIndex } from "./indexes.ts";
import { groupLogIndex, queueLogIndex } from "./log-indexes.ts";

/** Every condition must hold. Both ends of a range are included. */
export interface Filter {
  ids?: string[];
  group?: string;
  tag?: string;
  scheduleId?: string;
  priority?: number;
  /** A part of the last attempt's error, status or response, in any letter case. */
  error?: string;
  errorKind?: string;
  states?: readonly State[];
  runAtFrom?: number;
  runAtTo?: number;
  finishedFrom?: number;
  finishedTo?: number;
}

const inRange = (ms: number | undefined, from?: number, to?: number): boolean =>
  (from === undefined || (ms !== undefined && ms >= from)) && (to === undefined || (ms !== undefined && ms <= to));

const mentions = (attempt: Attempt | undefined, part: string): boolean =>
  [attempt?.error, attempt?.status, attempt?.response].some((text) => text?.toString().toLowerCase().includes(part));

const isOfKind = (error: string | undefined, kind: string): boolean =>
  error !== undefined && errorKindOf(error) === kind;

/** Everything but `ids`, which always drives the search where it is given. */
export function matches(task: Task, filter: Filter): boolean {
  return (
    (filter.group === undefined || groupOf(task.id) === filter.group) &&
    (filter.tag === undefined || task.tags.includes(filter.tag)) &&
    (filter.scheduleId === undefined || scheduleIdOf(ownId(task.id)) === filter.scheduleId) &&
    (filter.priority === undefined || (task.priority ?? DEFAULT_PRIORITY) === filter.priority) &&
    (filter.error === undefined || mentions(task.history.at(-1), filter.error.toLowerCase())) &&
    (filter.errorKind === undefined || isOfKind(lastErrorOf(task), filter.errorKind)) &&
    (filter.states?.includes(task.state) ?? true) &&
    inRange(task.runAtMs, filter.runAtFrom, filter.runAtTo) &&
    inRange(task.finishedAtMs, filter.finishedFrom, filter.finishedTo)
  );
}

export const isFinished = (state: State): boolean => state !== "scheduled" && state !== "running";

/** The finished tasks that may match, newest first. */
export function logFor(store: Store, queue: string, filter: Filter): Index {
  const states = (filter.states ?? STATES).filter(isFinished);
  const [bounds, ids] = [{ fromMs: filter.finishedFrom, toMs: filter.finishedTo }, filter.ids && new Set(filter.ids)];
  return {
    ...(filter.group === undefined
      ? queueLogIndex(store, queue, states, bounds)
      : groupLogIndex(store, queue, filter.group, states, bounds)),
    only: (task) => isFinished(task.state) && (ids?.has(ownId(task.id)) ?? true),
  };
}

/** The narrowest indexes for a filter. States go in the order of a task's life, so one that moves on is not missed. */
export function indexesFor(store: Store, queue: string, filter: Filter): Index[] {
  const { ids, group, tag } = filter;
  if (ids && group === undefined) return [idIndex(queue, ids), groupedIdIndex(store, ids, queue)];
  const inGroup = (id: string): string => fullId(id, group);
  if (ids) return [idIndex(queue, ids.map(inGroup))];
  if (tag !== undefined) return [tagIndex(store, tag, queue, group)];
  const onlyFinished = filter.finishedFrom !== undefined || filter.finishedTo !== undefined;
  return STATES.filter((state) => filter.states?.includes(state) ?? true).flatMap((state) => {
    if (isFinished(state)) {
      return stateIndex(store, queue, state, { fromMs: filter.finishedFrom, toMs: filter.finishedTo }, group);
    }
    if (onlyFinished) return [];
    if (state === "scheduled" && group !== undefined)
      return [lineIndex(store, queue, group), waitersIndex(store, queue, group)];
    const bounds = state === "scheduled" ? { fromMs: filter.runAtFrom, toMs: filter.runAtTo } : {};
    return stateIndex(store, queue, state, bounds, group);
  });
}
