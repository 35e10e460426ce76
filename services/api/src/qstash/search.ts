// QStash's filters. A condition holds if any of its values does.
import { groupOf, limits, ownId, qstashSummary, type State, type Task } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import {
  type Filter,
  findTasks,
  type Index,
  indexesFor,
  matches,
  type Position,
  readTask,
  type Store,
} from "@belfry/shared/store";
import { z } from "zod";
import { PAGE_BYTES } from "../tasks/filter.ts";
import { FLOW_PREFIX, nameIn, QUEUE_PREFIX } from "./groups.ts";
import { wholeNumber } from "./options.ts";
import { jsonOf, notFound, QUEUE, type Request, Unsupported } from "./route.ts";
import { hasUrl } from "./views.ts";

const urlOf = (task: Task): URL => new URL(qstashSummary(task).url);

const CONDITIONS: Record<string, (task: Task) => (string | undefined)[]> = {
  url: (task) => [qstashSummary(task).url],
  host: (task) => [urlOf(task).host, urlOf(task).hostname],
  path: (task) => [urlOf(task).pathname],
  topicName: ({ spec }) => [spec.qstash?.topicName],
  callerIp: ({ spec }) => [spec.qstash?.callerIP],
  scheduleId: (task) => [qstashSummary(task).scheduleId],
  queueName: ({ id }) => [nameIn(groupOf(id), QUEUE_PREFIX)],
  flowControlKey: ({ id }) => [nameIn(groupOf(id), FLOW_PREFIX)],
  label: ({ tags }) => tags,
  responseStatus: ({ history }) => [String(history.at(-1)?.status)],
};
const ID_LISTS = ["messageId", "messageIds", "dlqIds"];
const OTHERS = [...ID_LISTS, "fromDate", "toDate", "count", "cursor"];
/** Of `findTasks`, for one page. */
const MOST_STEPS = 20;

const inBody = z.record(z.string(), z.union([z.string(), z.number(), z.array(z.union([z.string(), z.number()]))]));

export interface Search {
  /** As much of it as an index can answer. */
  filter: Filter;
  accepts(task: Task): boolean;
  isInDates(ms: number): boolean;
  count: number;
  cursor: string | undefined;
  given: Record<string, string[] | undefined>;
}

/** From the query, and from the body, where older SDKs send it. `own` names the parameters that the caller reads itself. */
export function readSearch(request: Request, states: readonly State[], own: string[] = []): Search {
  const entries = Object.entries({ ...request.query, ...jsonOf(request, inBody) }).map(
    ([name, value]): [string, string[]] => [name, [value].flat().map(String)],
  );
  const unknown = entries.find(([name]) => !Object.hasOwn(CONDITIONS, name) && ![...OTHERS, ...own].includes(name));
  if (unknown) throw new Unsupported(`the filter ${unknown[0]} here`);
  const given: Search["given"] = Object.fromEntries(entries);
  const only = (name: string, prefix = ""): string | undefined =>
    given[name]?.length === 1 ? prefix + given[name][0] : undefined;
  const numberOf = (name: string, least: number, most: number): number | undefined =>
    given[name] && wholeNumber(name, String(given[name]), least, most);
  const [fromMs = 0, toMs = Number.POSITIVE_INFINITY] = ["fromDate", "toDate"].map((name) =>
    numberOf(name, 0, Number.MAX_SAFE_INTEGER),
  );
  const ids = ID_LISTS.some((name) => given[name]) ? ID_LISTS.flatMap((name) => given[name] ?? []) : undefined;
  if (ids) wholeNumber("the number of ids", String(ids.length), 0, limits.batchTasks);
  const filter = {
    ids,
    states,
    tag: only("label"),
    group: only("queueName", QUEUE_PREFIX) ?? only("flowControlKey", FLOW_PREFIX),
  };
  return {
    filter,
    given,
    accepts: (task) =>
      hasUrl(task.spec) &&
      matches(task, filter) &&
      entries.every(
        ([name, wanted]) => CONDITIONS[name]?.(task).some((value) => wanted.includes(value as string)) ?? true,
      ),
    isInDates: (ms) => ms >= fromMs && ms <= toMs,
    count: numberOf("count", 1, limits.batchTasks) ?? ids?.length ?? 100,
    cursor: only("cursor"),
  };
}

/** Where its path has a name, that is its one condition. */
export const withOnly = (request: Request, condition: string): Request =>
  request.name ? { ...request, query: { [condition]: request.name }, body: Buffer.alloc(0) } : request;

export interface Page {
  /** Each with the place from which a search finds it next. */
  found: { task: Task; before: Position | undefined }[];
  next?: Position;
}

/** It is short only after many tasks that did not match. */
export async function findPage(
  store: Store,
  indexes: Index[],
  accepts: Search["accepts"],
  limit: number,
  from?: Position,
): Promise<Page> {
  const page: Page = { found: [], next: from };
  for (let steps = 0; steps < MOST_STEPS && page.found.length < limit; steps++) {
    const { found, next } = await findTasks(store, {
      indexes,
      accepts,
      from: page.next,
      limit: limit - page.found.length,
    });
    page.found.push(...found.map(({ task }, index) => ({ task, before: found[index - 1]?.position ?? page.next })));
    page.next = next;
    if (!next) break;
  }
  return page;
}

/** With the large bodies too, which end it early. */
export async function withBodies(store: Store, { found, next }: Page): Promise<Page> {
  const whole: Page["found"] = [];
  for (const some of chunks(found, 16)) {
    if (whole.reduce((bytes, { task }) => bytes + task.payload.length, 0) > PAGE_BYTES)
      return { found: whole, next: some[0]?.before };
    const reading = some.map(async ({ task, before }) => ({
      before,
      task: (task.payloadApart && (await readTask(store, { queue: QUEUE, id: task.id }))) || task,
    }));
    whole.push(...(await Promise.all(reading)));
  }
  return { found: whole, next };
}

/** In whichever group it is. */
export async function findMessage(store: Store, id: string, states: readonly State[]): Promise<Task> {
  const accepts = (task: Task): boolean => ownId(task.id) === id && hasUrl(task.spec) && states.includes(task.state);
  const { found } = await withBodies(store, await findPage(store, indexesFor(store, QUEUE, { ids: [id] }), accepts, 1));
  if (!found[0]) throw notFound("Message", id);
  return found[0].task;
}

/** For the audit trail. A URL may hold a secret. */
export const aboutSearch = ({ filter: { ids, tag, group }, given }: Search): object => ({
  ids,
  tag,
  group,
  conditions: Object.keys(given),
});
