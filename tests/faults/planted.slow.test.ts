import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, startService } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { check } from "./checker.ts";
import { singleRedis } from "./topologies/redis.ts";
import { startWorkload } from "./workload.ts";

const RARELY = 'string.sub(task.id, -2) == "07"';

test.each([
  ["lost", "create.lua", "else tasks:save(task)", `elseif not (${RARELY}) then tasks:save(task)`],
  [
    "early",
    "create.lua",
    "else tasks:save(task)",
    `else if ${RARELY} then task.dueAtMs = runAtMs - 700 end tasks:save(task)`,
  ],
  ["after-cancel", "cancel.lua", '    ending.endTask(tasks, task, "cancelled", "cancelled")\n', ""],
  [
    "needless-repeat",
    "finish.lua",
    "local function decide(tasks, result, isReport)\n",
    `local function decide(tasks, result, isReport)\n  if string.sub(result.id, -2) == "07" and redis.call("HSETNX", tasks.shard.key.queue_copies, result.id, "") == 1 then result.kind = "released" end\n`,
  ],
  ["out-of-order", "groups.lua", "return task.staysFirst and group.ordered", "return false and group.ordered"],
  ["over-concurrency", "groups.lua", "group.running < group.concurrency", "group.running < 2 * group.concurrency - 1"],
])("the checker finds a task that is %s by a bug planted in %s", async (expected, file, sound, buggy) => {
  // Inside the project, so that the copy finds its dependencies.
  const copy = mkdtempSync(join(ROOT, "node_modules/.planted-"));
  const dir = scratchDir();
  onTestFinished(() => [copy, dir].map((path) => rmSync(path, { recursive: true, maxRetries: 5 })));
  cpSync(join(ROOT, "dist"), copy, { recursive: true });
  writeFileSync(join(copy, "package.json"), '{"type": "module"}');
  const source = readFileSync(join(copy, file), "utf8");
  expect(source.split(sound)).toHaveLength(2);
  writeFileSync(join(copy, file), source.replace(sound, buggy));

  const redis = await singleRedis(dir);
  onTestFinished(() => redis.nodes[0].kill());
  const belfry = await (await startService("standalone", redis.env, { program: join(copy, "belfry.js") })).ready();
  onTestFinished(() => belfry.stop("SIGKILL"));
  const load = await startWorkload([belfry.api], { changesPerSecond: expected === "after-cancel" ? 40 : 0 });
  onTestFinished(load.close);
  await until(() => load.history.tasks.length >= (expected === "out-of-order" ? 4000 : 800));
  expect(check(await load.finish()).violations.map(({ broken }) => broken)).toContain(expected);
});
