import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { command } from "@belfry/tests/command";
import { startPostgres } from "@belfry/tests/postgres";
import { deploy, ROOT, startService } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";
import { scratchDir } from "@belfry/tests/servers";
import { expect, inject, onTestFinished, test } from "vitest";
import { parse } from "yaml";

const promtool = await programForTests("promtool");
const check = (args, input?) =>
  execFileSync(promtool, args, { cwd: join(ROOT, "monitoring"), input, stdio: "pipe" }).toString();
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const { rules } = parse(read("monitoring/alerts.yaml")).groups[0];
const queries = JSON.parse(read("monitoring/grafana-dashboard.json")).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr),
);

test("every alert passes its unit tests, and has its remedy in the docs", () => {
  expect(check(["test", "rules", "alerts.test.yaml"])).toContain("SUCCESS");
  for (const { alert } of rules) {
    expect(read("monitoring/alerts.test.yaml")).toContain(alert);
    expect(read("docs/guides/monitoring.md")).toContain(alert);
  }
});

test("every query of the dashboard is valid", () => {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const recorded = queries.map((query, n) => ({ record: `panel${n}`, expr: query.replace("$__rate_interval", "1m") }));
  writeFileSync(join(dir, "rules.json"), JSON.stringify({ groups: [{ name: "panels", rules: recorded }] }));
  expect(check(["check", "rules", join(dir, "rules.json")])).toContain(`${queries.length} rules found`);
});

test("promtool accepts each service's metrics, which are those that the rules, panels and docs name", async () => {
  const belfry = await deploy("cluster", inject("servers"), {}, ["api", "poller", "worker"]);
  onTestFinished(belfry.stop);
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const env = { BELFRY_RELAY_FROM: postgres.url, BELFRY_URL: belfry.api.url };
  await command(["relay", "--install"], env);
  const relay = await (await startService("relay", env)).ready();
  onTestFinished(() => relay.stop());
  const exported = new Set();
  for (const { api } of [...belfry.services, relay]) {
    const { text } = await api.send("GET", "/metrics");
    check(["check", "metrics"], text);
    for (const [, name] of text.matchAll(/^# TYPE (belfry_\w+)/gm)) exported.add(name);
  }
  const namesIn = (text) => new Set(text.match(/belfry_\w+/g).map((name) => name.replace(/_bucket$/, "")));
  const used = namesIn(JSON.stringify([rules, queries, read("k8s/scale-on-overdue/kustomization.yaml")]));
  expect([...used].filter((name) => !exported.has(name))).toEqual([]);
  expect(namesIn(read("docs/guides/monitoring.md"))).toEqual(exported);
});
