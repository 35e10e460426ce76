import { check, checked, fields, list, Problem } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { type Holding, readToken, type Store } from "@belfry/shared/store";
import { z } from "zod";
import * as replies from "../http/replies.ts";
import { type Answer, answer, type Route, route } from "../http/route.ts";
import { asProblem } from "../http/store-problems.ts";

const NOT_OURS = new Problem(
  "unauthorized",
  "This Belfry did not make the token. Send it whole, as `take` or the header belfry-attempt-token gave it.",
);
const ATTEMPT_OVER = new Problem(
  "attempt_over",
  "The attempt is over: its lease has lapsed, it has had another outcome, or its task was cancelled or replaced. Stop working on it.",
);

/** Items are checked one by one afterwards, so that a bad one fails alone. */
const batch = fields(
  { items: list(z.unknown(), 0, limits.batchTasks) },
  () => "goes in each of `items`, or leave those out",
);

interface ReportRoute<Item> extends Pick<Route, "name" | "summary" | "description"> {
  verb: string;
  item: z.ZodObject & z.ZodType<Item>;
  example: object;
  reply: z.ZodType;
  /** Answers the fields of the reply, or nothing if the attempt is over. */
  act(holding: Holding, item: Item): Promise<object | Problem | undefined>;
}

/** A route of `/v1/attempts`, which takes one report or a batch, and no key. */
export function reportRoute<Item extends { token: string }>(
  store: Store,
  { verb, item, example, reply, act, ...told }: ReportRoute<Item>,
): Route {
  async function serve(given: unknown): Promise<object | Problem> {
    const input = check<Item>(item, given);
    if (input instanceof Problem) return input;
    const holding = readToken(store, input.token);
    return holding ? ((await act(holding, input).catch(asProblem)) ?? ATTEMPT_OVER) : NOT_OURS;
  }

  async function serveAll(items: unknown[]): Promise<Answer> {
    const results = await Promise.all(items.map(serve));
    const problems = results.filter((result) => result instanceof Problem);
    if (problems[0] && problems.length === items.length && problems.every(({ status }) => status === 503))
      throw problems[0];
    const texts = results.map((result) =>
      result instanceof Problem
        ? `{"status":${result.status},"error":${result.json()}}`
        : JSON.stringify({ status: 200, ...result }),
    );
    return { status: 200, json: `{"failed":${problems.length},"results":[${texts.join(",")}]}` };
  }

  return route({
    ...told,
    method: "POST",
    path: `/v1/attempts/${verb}`,
    group: "Attempts",
    access: "token",
    body: z.unknown(),
    documentedBody: item
      .partial()
      .extend({
        items: list(item, 0, limits.batchTasks).describe("Several reports, in place of the other fields.").optional(),
      })
      .meta({ examples: [{ token: "at_…", ...example }] }),
    replies: {
      200: ["Done, now or before. For `items`, one result for each.", reply],
      401: ["Belfry did not make the token.", replies.problem],
      409: ["`attempt_over`.", replies.problem],
    },
    async handle({ body }) {
      if ((body as { items?: unknown } | null)?.items !== undefined) return serveAll(checked(batch, body).items);
      const result = await serve(body);
      if (result instanceof Problem) throw result;
      return answer(result);
    },
  });
}
