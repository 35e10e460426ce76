// Users' code: the servers that get requests, and the holders of open attempts. Nothing is sent to these addresses.
import { fullId } from "@belfry/shared/model";
import { keyOf } from "../checks/ledger.ts";
import { pause, world } from "../world/world.ts";
import { call, send } from "./client.ts";

export const HOSTS = ["http://queue.test", "http://other.test", "http://slow.test"];
export const CALLBACKS = "http://callbacks.test";

/** Groups' own targets, whose snoozes count for nothing. */
export const CUSTOMERS = ["http://a.customer.test", "http://b.customer.test"];

function drawOutcome(queue, origin?: string) {
  const { sometimes, pick } = world.random;
  if (world.isCalm) return { kind: "succeeded" };
  if (queue.isFailing || sometimes("failures", 0.2))
    return { kind: "failed", waitMs: !CUSTOMERS.includes(origin) && sometimes("Retry-After", 0.2) ? 1000 : 0 };
  if (sometimes("refusals", 0.08)) return { kind: "refused" };
  return !CUSTOMERS.includes(origin) && sometimes("snoozes", 0.15)
    ? { kind: "snoozed", waitMs: pick([100, 900]) }
    : { kind: "succeeded" };
}

function drawWorkMs(origin?: string): number {
  const { sometimes, between } = world.random;
  if (world.isCalm) return between(0, 10);
  return origin === HOSTS[2] || sometimes("slow work", 0.25) ? between(300, 3500) : between(0, 40);
}

const REPLIES = {
  succeeded: () => [200],
  failed: ({ waitMs }) => [500, { "retry-after": String(waitMs / 1000) }],
  refused: () => [410],
  snoozed: ({ waitMs }) => [200, { "belfry-snooze": `${waitMs}ms` }],
};

const REPORTS = {
  succeeded: () => ["succeedAttempt", { result: world.random.pick([undefined, "done", "x".repeat(2000)]) }],
  failed: () => ["failAttempt", {}],
  refused: () => ["failAttempt", { retry: false }],
  snoozed: ({ waitMs }) => ["snoozeAttempt", { delay: `${waitMs}ms` }],
};

function noteOutcome(attempt, outcome): void {
  attempt.outcomes.push({ ...outcome, atMs: world.nowMs });
  world.emit("outcome", attempt, outcome);
}

async function holdOpen(attempt, token: string): Promise<void> {
  const { sometimes, chance } = world.random;
  const report = (name, body = {}) => call(name, { body: { ...body, token } }, attempt.key);
  if (attempt.life.isPoison || (!world.isCalm && sometimes("silent holders", 0.1))) return;
  const outcome = drawOutcome(attempt.queue);
  for (let leftMs = drawWorkMs(); leftMs > 0; leftMs -= 400) {
    await pause(Math.min(leftMs, 400));
    if (leftMs < 400 && chance(0.8)) break;
    const { status, body } = await report("heartbeatAttempt", { progress: leftMs });
    if (status === 200) attempt.leaseUntilMs = Date.parse(body.leaseExpiresAt);
    else if (chance(0.5)) return;
  }
  noteOutcome(attempt, { ...outcome, waitMs: outcome.kind === "snoozed" ? outcome.waitMs : 0, isReport: true });
  const { status } = await report(...REPORTS[outcome.kind](outcome));
  if (status === 200) world.emit("confirmed", attempt, outcome);
}

/** In an ordered group the receiver stops at the first that fails. */
async function answerBundle({ origin, attempts }, respond): Promise<void> {
  const { chance } = world.random;
  const whole = drawOutcome(attempts[0].queue, origin);
  const failed =
    whole.kind === "succeeded" ? attempts.filter(({ queue }) => drawOutcome(queue).kind === "failed") : attempts;
  await pause(drawWorkMs(origin));
  const [status, headers] = REPLIES[whole.kind](whole);
  const body =
    whole.kind === "succeeded" && (failed[0] || chance(0.5))
      ? JSON.stringify({ failed: failed.map(({ task }) => task.webhookId) })
      : "";
  if (!respond(status, headers, body)) return;
  for (const [index, attempt] of attempts.entries()) {
    const isPassedOver =
      attempt.task.rides === "in-order" && failed[0] !== undefined && index > attempts.indexOf(failed[0]);
    const isNamed = whole.kind === "succeeded" && failed.includes(attempt);
    if (!isPassedOver) noteOutcome(attempt, isNamed ? { kind: "failed", waitMs: 0 } : whole);
  }
}

export async function answerRequest(request, respond): Promise<void> {
  const { origin, headers } = request;
  await pause(0);
  if (origin === CALLBACKS) return void respond(world.isCalm || world.random.chance(0.9) ? 200 : 500);
  if (request.attempts) return answerBundle(request, respond);
  const { attempt } = request;
  const token = headers["belfry-attempt-token"];
  const isHeld = token && world.random.chance(0.6);
  attempt.isHeld = isHeld;
  if (isHeld) void holdOpen(attempt, token);
  const outcome = drawOutcome(attempt.queue, origin);
  await pause(drawWorkMs(origin));
  if (isHeld) attempt.isLeftOpen = respond(202);
  else if (!world.isCalm && world.random.sometimes("broken connections", 0.05)) {
    if (respond()) noteOutcome(attempt, { kind: "failed", waitMs: 0 });
  } else if (respond(...REPLIES[outcome.kind](outcome))) noteOutcome(attempt, outcome);
}

function hangUpSoon(api): AbortSignal {
  const hangUp = new AbortController();
  api.after(world.random.between(0, 300), () => hangUp.abort());
  return hangUp.signal;
}

async function takeSome(queue, waitMs: number): Promise<void> {
  const { pick, between, sometimes } = world.random;
  const body = { max: pick([1, 5, 50]), wait: `${waitMs}ms` };
  const hangUp = !world.isCalm && sometimes("hang-ups", 0.2) ? hangUpSoon : undefined;
  const { body: taken, api } = await send("takeTasks", { queue: queue.name, body, hangUp });
  for (const item of taken.items ?? []) {
    const key = keyOf(queue.name, fullId(item.id, item.group));
    const attempt = world.ledger.attemptOf(key, api, item.webhookId, item.attempt, JSON.stringify(item.payload));
    if (attempt)
      void holdOpen(
        Object.assign(attempt, { isHeld: true, leaseUntilMs: Date.parse(item.leaseExpiresAt) }),
        item.token,
      );
  }
  await pause(between(0, taken.items?.length ? 20 : 300));
}

/** One consumer of a pull queue, for as long as the run lasts. It does not wait long for an api that is frozen. */
export async function consume(queue): Promise<void> {
  for (;;) {
    const waitMs = world.isCalm ? 5000 : world.random.pick([0, 300, 1000]);
    await Promise.race([takeSome(queue, waitMs), pause(waitMs + 300)]);
  }
}
