// A group's own target and secret, its breaker, its pause at a death, and its log.
import { createHmac } from "node:crypto";
import { durationMs, ownId } from "@belfry/shared/model";
import { wasTroubled } from "../faults/troubles.ts";
import { mustCall } from "../workload/client.ts";
import { world } from "../world/world.ts";
import { isUnfinished } from "./ledger.ts";

function checkRequest({ key, queue, group, task, beganAtMs, request }): void {
  const settings = queue.groups.get(group);
  const { url, secret } = (settings?.sinceMs("endpoint") <= beganAtMs && settings.values.endpoint) || {};
  if (!url) return;
  const { origin, path, headers, body } = request;
  if (!task.spec.target && origin + path !== url) world.fail("misdirected", `it goes to ${origin}${path}`, key);
  const signing = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"));
  const signature = signing.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`).digest("base64");
  if (headers["webhook-signature"] !== `v1,${signature}`) world.fail("misdirected", "it has another's signature", key);
}

export function watchEndpoints(): void {
  /** For each group's settings: when its attempts have failed since its last success, its probes, and its last death. */
  const seen = new Map();
  const seenOf = ({ queue, group }) => {
    const settings = queue.groups.get(group);
    return seen.get(settings) ?? seen.set(settings, { failures: [], succeededAtMs: 0 }).get(settings);
  };

  world.on("change", (before, after, script) => {
    if (!after?.group || after.isNotice || !isUnfinished(before)) return;
    const [history, { task }] = [seenOf(after), after];
    if (task.state === "dead") history.diedAtMs = world.nowMs;
    if (script !== "finish" || task.attemptsEnded === before.task.attemptsEnded) return;
    if (task.state === "succeeded") history.succeededAtMs = world.nowMs;
    const hasFailed = task.state === "scheduled" || task.endReason === "exhausted";
    if (hasFailed && !before.task.rides) history.failures.push({ atMs: world.nowMs, storeMs: world.redis.clock.nowMs });
  });

  world.on("begin", (attempt) => {
    const { key, queue, group, isNotice, task, storeMs } = attempt;
    if (!group || isNotice || task.rides) return;
    const [history, { breaker, pauseOnDead } = {}] = [seenOf(attempt), queue.settings.firm("perGroup")];
    const sinceMs = Math.max(queue.settings.sinceMs("perGroup"), queue.groups.get(group).sinceMs("forgiven"));
    if (sinceMs > world.nowMs || wasTroubled(["redis", "clock"], sinceMs)) return;
    if (pauseOnDead && history.diedAtMs > sinceMs) world.fail("paused", "it passes a task that has died", key);
    const failures = history.failures.filter(({ atMs }) => atMs > Math.max(sinceMs, history.succeededAtMs));
    if (!(failures.length >= breaker?.failures)) return;
    const waitedMs = storeMs - failures.at(-1).storeMs;
    if (waitedMs < durationMs(breaker.cooldown)) world.fail("breaker", `its group probes after ${waitedMs} ms`, key);
    history.failures.push({ atMs: world.nowMs, storeMs });
  });
  world.on("sent", checkRequest);
}

/** Once nothing is left to finish. Tasks may still be trimmed meanwhile. */
export async function expectLogsToAgree(queue): Promise<void> {
  for (const group of queue.groups.keys()) {
    const query = { order: "newest", group, limit: "1000" };
    const { items } = (await mustCall("listTasks", { queue: queue.name, query })).body;
    const times = items.map(({ finishedAt }) => finishedAt);
    if (String(times) !== String(times.toSorted().reverse())) world.fail("out-of-order", "its log is", queue.name);
    const isMissing = (one) =>
      one.name === queue.name && one.group === group && !items.some(({ id }) => id === ownId(one.task.id));
    const [missing] = world.ledger.where((one) => !isUnfinished(one) && isMissing(one));
    if (missing) world.fail("lost", "it is not in its group's log", missing.key);
  }
}
