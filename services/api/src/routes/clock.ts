import { badField, fields, milliseconds, Problem, Refusal, readInstant, time, timezone } from "@belfry/shared/input";
import { isoTime, limits, MINUTE_MS } from "@belfry/shared/model";
import { advanceOneStep } from "@belfry/shared/store";
import type { z } from "zod";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, type Route, route } from "../http/route.ts";
import type { Takes } from "../open/takes.ts";

/** Of real time. It is under the five minutes after which Node's fetch gives up. */
const ADVANCE_WITHIN_MS = 4 * MINUTE_MS;

const NOT_A_TEST_CLOCK = new Problem(
  "not_a_test_clock",
  "This Belfry runs on the real clock. For a test clock, start `belfry standalone` on a new store with BELFRY_TEST_CLOCK=true.",
);

const advanceBody = fields({
  by: milliseconds("How far.", "30d").nullish(),
  to: time("Or to when.").nullish(),
  timezone: timezone.nullish(),
}).meta({ examples: [{ by: "1s" }] });

export function clockRoutes({ store, stopping }: ApiContext, takes: Takes): Route[] {
  const { clock } = store;
  /** Advances go in turn, so that two of a day each make two days. */
  let last: Promise<unknown> = Promise.resolve();

  function goalOf({ by, to, timezone }: z.output<typeof advanceBody>): number {
    const [byMs, hasTo] = [by ?? undefined, to !== undefined && to !== null];
    if (hasTo === (byMs !== undefined)) throw badField("by", "or to is required, and only one of them");
    const toMs = byMs === undefined ? readInstant(to, timezone ?? undefined) : Math.ceil(clock.nowMs() + byMs);
    if (toMs instanceof Refusal) throw badField("to", toMs.message);
    if (hasTo && toMs < clock.nowMs())
      throw badField("to", `is before the clock's time, ${isoTime(clock.nowMs())}, and the clock never goes back`);
    if (toMs > clock.realMs() + limits.aheadMs)
      throw badField(hasTo ? "to" : "by", "would put the clock more than the limit of 100 years ahead");
    return toMs;
  }

  async function advance(toMs: number, signal: AbortSignal): Promise<Answer> {
    let step: Awaited<ReturnType<typeof advanceOneStep>>;
    do {
      step = await advanceOneStep(store, toMs, signal);
      takes.lookAgain();
    } while (step === "moved");
    const now = isoTime(Math.max(clock.nowMs(), step === "arrived" ? toMs : 0));
    if (step === "arrived") return answer({ now });
    throw new Problem(
      "advance_unfinished",
      `The clock has got to ${now}, on its way to ${isoTime(toMs)}. An advance ends after 4 minutes: a target hangs, or very much comes due. Send another to go on.`,
    );
  }

  return [
    route({
      method: "GET",
      path: "/v1/clock",
      name: "getClock",
      group: "Administration",
      summary: "Read the clock by which tasks come due",
      access: "read",
      replies: { 200: ["Its time.", replies.clock] },
      async handle() {
        await clock.measure();
        return answer({ now: isoTime(clock.nowMs()), test: clock.isTest });
      },
    }),
    route({
      method: "POST",
      path: "/v1/clock/advance",
      name: "advanceClock",
      group: "Administration",
      summary: "Move a test clock forward",
      description: "It steps through every due time on the way, and answers when their pushed attempts have ended.",
      access: "admin",
      body: advanceBody,
      replies: {
        200: ["The clock's new time.", replies.advanced],
        409: ["`not_a_test_clock` or `advance_unfinished`.", replies.problem],
      },
      async handle({ body, hangUp }) {
        if (!clock.isTest) throw NOT_A_TEST_CLOCK;
        const outOfTime = new AbortController();
        const timer = setTimeout(() => outOfTime.abort(), ADVANCE_WITHIN_MS);
        const signal = AbortSignal.any([hangUp(), stopping, outOfTime.signal]);
        const advancing = last.then(() => advance(goalOf(body), signal)).finally(() => clearTimeout(timer));
        last = advancing.catch(() => undefined);
        return advancing;
      },
    }),
  ];
}
