// How long deliveries are held when `belfry upgrade` shuts out 0.1.0, at 1,000 tasks a second. The old poller and worker
// are left running, which is the worst case. It fails past 5 s, or if a task is lost or early.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { sleep } from "@belfry/shared/platform";
import { startReceiver } from "@belfry/tests/receiver";
import { buildRelease } from "@belfry/tests/release";
import { scratchDir, startNativeServers } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { installRelease } from "../tests/upgrade/installation.ts";
import { figure, printTable } from "./support/figures.ts";

const TASKS = 20_000;
const dir = scratchDir();
const program = await buildRelease("0.1.0", dir);
const [servers, receiver] = [await startNativeServers(), await startReceiver()];

async function measure() {
  const { old, standBy, upgrade, stop } = await installRelease(program, servers.env);
  await standBy();
  const { url, deliveries } = receiver.target();
  const fromMs = Date.now() + 5000;
  await old[0].api.queue("q").createAll(range(TASKS).map((id) => ({ id, runAt: fromMs + id, target: { url } })));
  await sleep(fromMs + 5000 - Date.now());
  assert.equal((await upgrade()).exit, 0);
  const upgradedAtMs = Date.now();
  await until(() => new Set(deliveries.map(({ id }) => id)).size === TASKS);
  await stop();

  const latenessesMs = deliveries.map(({ latenessMs }) => latenessMs);
  // The old worker could not have been given a task that was due this long after the command had ended.
  const first = deliveries.find(({ atMs, latenessMs }) => atMs - latenessMs > upgradedAtMs + 100);
  assert.ok(Math.min(...latenessesMs) >= 0, "a task was early");
  return [first.atMs - upgradedAtMs, Math.max(...latenessesMs), deliveries.length - TASKS];
}

const runs = [await measure(), await measure(), await measure()];
await servers.stop();
receiver.close();
rmSync(dir, { recursive: true });
printTable(
  ["run", "first delivery after the command, ms", "latest task, ms", "repeats"],
  runs.map((figures, n) => [String(n + 1), ...figures.map(figure)]),
);
assert.ok(
  runs.every(([firstMs]) => firstMs < 5000),
  "the new services took over 5 s to deliver",
);
