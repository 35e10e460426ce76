// A group's order, concurrency and rate. No fault excuses the first two in the store.
import { world } from "../world/world.ts";
import { isUnfinished } from "./ledger.ts";
import { checkRate } from "./limits.ts";
import { isDisturbed } from "./repeats.ts";

/** Undefined while they are being changed. */
function limitsOf({ queue, group, isNotice }) {
  const settings = queue.groups.get(group);
  const sinceMs = settings && Math.max(settings.sinceMs("own"), queue.settings.sinceMs("perGroup"));
  if (isNotice || !(sinceMs <= world.nowMs)) return undefined;
  const [own, usual] = [settings.values.own, queue.settings.values.perGroup];
  const { concurrency = 1, ordered = true } = own ?? usual ?? {};
  return { sinceMs, concurrency, ordered, rate: own?.rate ?? usual?.rate };
}

const isInGroupOf = (attempt) => (one) => one.queue === attempt.queue && one.group === attempt.group && !one.isNotice;

const comesBefore = (one, other): boolean => (one.task.dueAtMs - other.task.dueAtMs || one.arrival - other.arrival) < 0;

function checkBegin(attempt, before): void {
  const limits = limitsOf(attempt);
  if (!limits) return;
  const entry = world.ledger.tasks.get(attempt.key);
  const others = world.ledger.where((one) => one !== entry && isUnfinished(one) && isInGroupOf(attempt)(one));
  // Riders count only where the group has room for one request, and then not beside those of their own.
  const counts = (one) =>
    !one.task.rides ||
    (limits.concurrency === 1 && one.attempt.storeMs !== attempt.storeMs && one.attempt.beganAtMs > limits.sinceMs);
  const running = others.filter((one) => one.task.state === "running" && counts(one));
  if (running.length >= limits.concurrency && !attempt.task.rides)
    world.fail(
      "over-concurrency",
      `it begins beside ${running.map(({ key }) => key)}, in a group with a concurrency of ${limits.concurrency}`,
      attempt.key,
    );

  if ((before?.attempt && !before.task.rides) || attempt.task.rides === "freely") return;
  const mayBeUnordered = [
    ...attempt.queue.settings.ever("perGroup"),
    ...attempt.queue.groups.get(attempt.group).ever("own"),
  ].some((one) => !one.ordered);
  const standsAside = ({ task }) =>
    task.waitsOn === "tasks" || (task.heldUntilMs && task.waitsOn !== "bundle" && mayBeUnordered);
  const isAhead = (one) =>
    one.attempt && !one.task.rides
      ? limits.ordered && one.attempt.beganAtMs > limits.sinceMs
      : !one.task.blockedUntilMs && comesBefore(one, entry);
  const passed = others.find((one) => one.task.state === "scheduled" && !standsAside(one) && isAhead(one));
  if (passed) world.fail("out-of-order", `it begins before ${passed.key}`, attempt.key);
}

function checkLeft(attempt): void {
  const limits = limitsOf(attempt);
  if (!limits) return;
  const attempts = world.ledger.attempts.filter(
    (one) => isInGroupOf(attempt)(one) && one.beganAtMs > limits.sinceMs && !one.sharesRequest,
  );
  if (limits.rate) checkRate(attempt.key, limits.rate, attempts);
  const open = attempts.filter(
    (one) => one.request && one.request.closedAtMs === undefined && !one.isHeld && !isDisturbed(one),
  );
  if (open.length > limits.concurrency)
    world.fail("over-concurrency", `its group has the requests of ${open.map(({ key }) => key)} open`, attempt.key);
}

export function watchGroups(): void {
  world.on("begin", checkBegin);
  world.on("begin", (attempt) => attempt.queue.isPull && checkLeft(attempt));
  world.on("sent", checkLeft);
}
