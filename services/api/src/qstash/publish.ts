import { badField, checked, newTask, Problem } from "@belfry/shared/input";
import { fullId, limits } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { readQueue, readUrlGroup } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { traceOf } from "../http/trace.ts";
import { type Draft, refuseTargets, toDraft } from "../tasks/draft.ts";
import { TaskWriter } from "../tasks/writer.ts";
import { type Content, readContent, readDestination } from "./content.ts";
import { idForKey, readKey } from "./deduplication.ts";
import type { GroupLimits } from "./group-limits.ts";
import { Options } from "./options.ts";
import { jsonOf, notFound, QUEUE, type Request, type Route } from "./route.ts";

const LATEST_S = 10 ** 11;

const batch = z
  .array(
    z.strictObject({
      destination: z.string(),
      queue: z.string().nullish(),
      body: z.string().nullish(),
      headers: z.record(z.string(), z.unknown()).nullish(),
    }),
  )
  .max(limits.batchTasks);

interface Given {
  destination: string;
  queue?: string | null;
  headers?: Record<string, unknown> | null;
  body: Buffer;
}

/** One for each URL that it goes to. A repeat has no draft. */
interface Copy {
  reply: { messageId: string; url: string; deduplicated?: true };
  draft?: Draft;
}

interface Message {
  content: Content;
  key: string | undefined;
  when: { runAt?: string; delay?: number };
  topicName?: string;
  endpoints: { url: string; name?: string }[];
}

export function publishRoutes(context: ApiContext, groupLimits: GroupLimits): Route[] {
  const { store, guard, admission, rates, batches } = context;
  const writer = new TaskWriter(store);

  async function read({ destination, queue, headers, body }: Given, ip: string): Promise<Message> {
    const [to, options] = [readDestination(destination), new Options(headers ?? {})];
    const content = readContent(options, body, queue ?? undefined, ip);
    const [atS, delayMs] = [options.number("upstash-not-before", Number.MAX_SAFE_INTEGER), options.ms("upstash-delay")];
    if (atS && atS > LATEST_S)
      throw badField("upstash-not-before", "must be seconds since 1970, and looks like milliseconds");
    // A time in the past means now, also one that is too early for a task.
    const runAt = atS === undefined ? atS : new Date(Math.max(1000 * atS, limits.earliestMs)).toISOString();
    const when = runAt ? { runAt } : { delay: delayMs };
    const key = readKey(options, destination, content);
    options.refuseRest();
    if ("url" in to) return { content, key, when, endpoints: [to] };
    const urlGroup = await readUrlGroup(store, to.topicName);
    if (!urlGroup) throw notFound("URL group", to.topicName);
    return { content, key, when, ...to, endpoints: urlGroup.endpoints };
  }

  async function copyFor(
    { content, key, when: { runAt, delay }, topicName }: Message,
    { url, name }: Message["endpoints"][number],
    request: Request,
    allowed: string[] | undefined,
  ): Promise<Copy> {
    const { fields, facts, trace, tries } = content;
    const input = Object.assign(checked(newTask, { ...fields, runAt, target: { ...fields.target, url } }), tries, {
      delay,
    });
    const requestKey = key && (topicName ? `${key} ${url}` : key);
    const { id, isRepeat } = requestKey
      ? await idForKey(store, requestKey, fields.group)
      : { id: `msg_${randomText(24)}`, isRepeat: false };
    if (isRepeat) return { reply: { messageId: id, url, deduplicated: true } };
    const qstash = topicName ? { ...facts, topicName, endpointName: name } : facts;
    const draft = await toDraft(context, fullId(id, fields.group), input, {
      ...traceOf(request.headers),
      ...trace,
      requestKey,
      qstash,
    });
    if (draft instanceof Problem) throw draft;
    const refusal = allowed && (await refuseTargets(guard, draft.spec, allowed));
    if (refusal) throw refusal;
    return { reply: { messageId: id, url }, draft };
  }

  async function keep(copies: Copy[], { caller }: Request): Promise<void> {
    const fresh = copies.filter(({ draft }) => draft);
    const results = await admission.submit(
      QUEUE,
      fresh.map(({ draft }) => draft as Draft),
      writer,
      caller,
    );
    const problems = results.filter((result) => result instanceof Problem);
    const [first] = problems;
    if (first && problems.length === fresh.length) throw first;
    if (first)
      throw new Problem(
        first.code,
        `${first.detail} ${problems.length} of ${fresh.length} messages failed, and the others were stored.`,
      );
    for (const [index, result] of results.entries())
      if ((result as { outcome: string }).outcome !== "created") (fresh[index] as Copy).reply.deduplicated = true;
  }

  /** Several go whole or not at all. Answers where their queue lets them lead, which for one its admission checks. */
  async function admitSeveral({ caller }: Request, count: number, bytes: number): Promise<string[] | undefined> {
    const most = Math.min(
      limits.batchTasks,
      (caller !== "admin" && caller.quota?.rate?.limit) || Number.POSITIVE_INFINITY,
    );
    if (count > most || bytes > limits.requestBytes)
      throw new Problem(
        "too_large",
        `With each endpoint of a URL group, this key may send ${most} messages and 16 MiB at once.`,
      );
    const grant = await rates.takeForItems(caller, count);
    if (grant.count < count) throw grant.refusal;
    return (await readQueue(store, QUEUE))?.settings.allowedTargets;
  }

  /** It stores nothing unless every message is valid in itself. */
  async function publish(request: Request, given: Given[]): Promise<(Copy["reply"] | Copy["reply"][])[]> {
    const placed = <Result>(index: number, work: Promise<Result>): Promise<Result> =>
      given.length === 1
        ? work
        : work.catch((error) =>
            Promise.reject(
              error instanceof Problem ? new Problem(error.code, `Message ${index}: ${error.detail}`) : error,
            ),
          );
    const messages = await Promise.all(given.map((one, index) => placed(index, read(one, request.ip))));
    const count = messages.reduce((sum, { endpoints }) => sum + endpoints.length, 0);
    const bytes = messages.reduce(
      (sum, { endpoints }, index) => sum + endpoints.length * (given[index] as Given).body.length,
      0,
    );
    const allowed = count > 1 ? await admitSeveral(request, count, bytes) : undefined;

    async function serve(inTurn: (work: () => Promise<void>) => Promise<void>): Promise<Copy[][]> {
      const copies = await Promise.all(
        messages.map((message, index) =>
          placed(index, Promise.all(message.endpoints.map((to) => copyFor(message, to, request, allowed)))),
        ),
      );
      await inTurn(async () => {
        const byGroup = new Map(messages.map(({ content }) => [content.fields.group, content.limits]));
        await Promise.all([...byGroup].map(([group, wanted]) => group && groupLimits.ensure(request, group, wanted)));
        await keep(copies.flat(), request);
      });
      return copies;
    }
    // A URL group multiplies a body, so copies weigh by their bytes too: the largest request takes a whole turn.
    const weight = Math.max(count, Math.ceil((4 * limits.batchTasks * bytes) / limits.requestBytes));
    const copies = await (count > 1 ? batches.hold(weight, request.hangUp(), serve) : serve((work) => work()));
    return copies.map((some, index) =>
      messages[index]?.topicName ? some.map(({ reply }) => reply) : (some[0] as Copy).reply,
    );
  }

  async function publishOne(request: Request): Promise<unknown> {
    const { destination, name: queue, headers, body } = request;
    const [reply] = await publish(request, [{ destination, queue, headers, body }]);
    request.setStatus([reply].flat().every((one) => one?.deduplicated) ? 202 : 201);
    return reply;
  }

  const publishBatch = (request: Request): Promise<unknown> =>
    publish(
      request,
      jsonOf(request, batch).map((item) => ({ ...item, body: Buffer.from(item.body ?? "") })),
    );

  return [
    ["POST", "/publish", "write", publishOne],
    ["POST", "/enqueue/:name", "write", publishOne],
    ["POST", "/batch", "write", publishBatch],
  ];
}
