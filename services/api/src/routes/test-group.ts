import { anyJson, badField, fields, Problem } from "@belfry/shared/input";
import { DEFAULT_TIMEOUT, durationMs, formatDuration, isoTime, limits } from "@belfry/shared/model";
import { readGroup } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, audited, GROUP_PATH, type Route, route } from "../http/route.ts";
import { existingQueue } from "../tasks/problems.ts";

/** So that the answer comes before a client gives up. */
const LONGEST_MS = 20_000;
/** At once in one queue, so that customers who never answer hold up no other queue's. */
const MOST_TESTS = 64;

export function testGroupRoutes({ store, sendTest }: ApiContext): Route[] {
  const inProgress = new Map<string, number>();
  function count(queue: string, change: number): void {
    const tests = (inProgress.get(queue) ?? 0) + change;
    if (tests > MOST_TESTS) throw new Problem("overloaded", `${MOST_TESTS} tests are in progress. Try again shortly.`);
    if (tests > 0) inProgress.set(queue, tests);
    else inProgress.delete(queue);
  }

  return [
    route({
      method: "POST",
      path: `${GROUP_PATH}/test`,
      name: "testGroup",
      group: "Groups",
      summary: "Send a group one signed test delivery",
      description: "It leaves at once, through any pause or breaker, and changes neither. No task is stored.",
      access: "manage",
      bodyIsOptional: true,
      body: fields({ payload: anyJson(limits.payloadBytes, '`{"type": "test"}` by default.').optional() }).meta({
        examples: [{ payload: { type: "ping" } }],
      }),
      replies: { 200: ["How it went.", replies.testResult] },
      async handle({ queue: name, group, body }) {
        const queue = await existingQueue(store, name);
        const { endpoint } = await readGroup(store, queue, group);
        if (queue.settings.pull || !("url" in (endpoint?.target ?? queue.settings.target ?? {})))
          throw badField("group", "has no URL to call, and nor has its queue; give it a target");
        const timeout = formatDuration(Math.min(durationMs(queue.settings.timeout ?? DEFAULT_TIMEOUT), LONGEST_MS));
        const payload = body.payload?.text ?? '{"type":"test"}';
        count(name, 1);
        const sending = sendTest({ queue, group, endpoint, payload, timeout }).finally(() => count(name, -1));
        const { succeeded, webhookId, attempt } = await sending;
        const { startedAtMs, ...outcome } = attempt;
        const reply = answer({ succeeded, webhookId, startedAt: isoTime(startedAtMs), ...outcome });
        return audited(reply, "group.test", { group, succeeded });
      },
    }),
  ];
}
