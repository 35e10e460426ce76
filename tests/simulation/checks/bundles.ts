// A request holds one group and one target, and no more tasks than the queue allows. checks/groups.ts has their order.
import { durationMs } from "@belfry/shared/model";
import { LEASE_MS } from "@belfry/shared/store";
import { world } from "../world/world.ts";
import { isUnfinished } from "./ledger.ts";

function checkRequest({ attempts }): void {
  const [{ key, queue }] = attempts;
  const kinds = new Set(attempts.map(({ group, task }) => `${group} ${task.spec.target?.url}`));
  const most = Math.max(...queue.settings.ever("bundle").map(({ max }) => max));
  if (kinds.size > 1 || attempts.length > most)
    world.fail("bundle", `it shares a request with ${attempts.map((one) => one.key)}`, key);
}

/** Of a group's first request for a task. */
function checkWait({ key, queue, group, task, life, storeMs, isNotice }, before): void {
  const bundle = queue.settings.sinceMs("bundle") < world.nowMs - LEASE_MS && queue.settings.firm("bundle");
  if (
    !group ||
    isNotice ||
    !bundle?.wait ||
    task.rides ||
    before.attempt ||
    life.isRedriven ||
    before.task.blockedUntilMs
  )
    return;
  const waiting = world.ledger.where((one) => one.name === queue.name && one.group === group && isUnfinished(one));
  if (waiting.length < bundle.max && storeMs < task.dueAtMs + durationMs(bundle.wait))
    world.fail("bundle", `its request leaves before its wait, with ${waiting.length} of ${bundle.max} tasks`, key);
}

export function watchBundles(): void {
  world.on("bundle", checkRequest);
  world.on("begin", checkWait);
}
