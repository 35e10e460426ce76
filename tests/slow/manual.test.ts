// The manual's examples that need files, servers or settings of their own. docs.test.ts has the others.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "@belfry/cli/settings/settings";
import { selfSigned } from "@belfry/tests/certificates";
import { useBelfry } from "@belfry/tests/fixture";
import { blocks, read, settingsIn, shellOn } from "@belfry/tests/manual";
import { ownBelfry, ownRedis } from "@belfry/tests/own-belfry";
import { startPostgres } from "@belfry/tests/postgres";
import { BELFRY, startProcess } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import pg from "pg";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";

const belfry = useBelfry("standalone");
const dir = scratchDir();
afterAll(() => rmSync(dir, { recursive: true }));
const guide = (page, heading, language = "sh") => blocks(`docs/guides/${page}.md`, heading, language)[0];
const reference = (page, heading, language = "sh") => blocks(`docs/reference/${page}.md`, heading, language)[0];
const shell = (code) => shellOn(belfry, `cd "${dir}"\n${code}`);

/** The last line of a block is a command that goes on. This starts it in `dir`. */
async function startLast(lines, env = {}) {
  const args = lines.at(-1).split("belfry ")[1].split(" ");
  const started = await startProcess(process.execPath, [BELFRY, ...args], { BELFRY_URL: belfry.api.url, ...env }, dir);
  onTestFinished(() => started.stop());
}

test("the default retry policy, a bundle's item and a calendar's lines are as shown", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 2 } });
  expect((await queue.send("GET", "")).body.retry).toEqual(JSON.parse(reference("tasks", "Retries", "json")));
  const item = JSON.parse(guide("bundles", "The request", "json"));
  await queue.create({ id: item.id, payload: item.payload });
  expect(JSON.parse((await queue.target.received())[0].body).items).toEqual([
    { ...item, runAt: expect.any(String), webhookId: expect.any(String) },
  ]);
  const rule = { rrule: reference("schedules", "Rules from other", "text"), after: "2027-01-01T00:00Z", count: 3 };
  const { next } = (await belfry.api.send("POST", "/v1/schedule-preview", rule)).body;
  expect(next).toEqual(["04", "12", "18"].map((day) => `2027-01-${day}T08:00:00.000Z`));
});

test("a target gets its certificates, everything is paused and resumed, and QStash's keys are read", async () => {
  const { pem } = await selfSigned(dir, "own");
  for (const [file, text] of [
    ["ca.pem", pem.ca],
    ["client.pem", pem.cert],
    ["client.key", pem.key],
  ])
    writeFileSync(join(dir, file), text);
  await shell(guide("credentials", "Client certificates").replace("api.internal", "127.0.0.1"));
  expect((await belfry.api.queue("partner").send("GET", "")).body.target.tls.cert).toBe(pem.cert);
  await shell(guide("operations", "Pausing everything"));
  const actions = (await belfry.api.pages("/v1/audit?")).map(({ action }) => action);
  expect(actions.slice(0, 2)).toEqual(["cluster.resume", "cluster.pause"]);
  expect(Object.keys(JSON.parse(await shell(guide("qstash", "Moving from"))))).toEqual(["current", "next"]);
});

test("the admin makes a key, and the settings for targets, a proxy and a disk are read", async () => {
  const BELFRY_ADMIN_KEY = "k".repeat(32);
  const own = await ownBelfry({ BELFRY_ADMIN_KEY, ...settingsIn(guide("security", "Targets")) });
  const { secret } = JSON.parse(
    await shellOn(own, `BELFRY_ADMIN_KEY=${BELFRY_ADMIN_KEY}\n${guide("security", "Keys")}`),
  );
  const queue = own.api.as(secret).queue("billing-eu");
  const statusOf = async (url) => (await queue.create({ delay: "1d", target: { url } })).status;
  expect([await statusOf("http://10.20.0.1/"), await statusOf("http://10.21.0.1/")]).toEqual([201, 400]);
  const settingsOf = (code) => JSON.stringify(readSettings(settingsIn(code)));
  expect(settingsOf(guide("credentials", "A proxy"))).toContain("proxy.internal");
  expect(settingsOf(guide("disk", "The store on disk"))).toContain('"disk"');
});

test("a program is run for each task", async () => {
  writeFileSync(join(dir, "export.py"), "import json, sys\nassert json.load(sys.stdin) == 7\n");
  const lines = reference("command-line", "Running a program").trim().split("\n");
  await shell(lines[0]);
  await startLast(lines);
  await belfry.api.queue("exports").create({ id: "a", payload: 7 });
  await belfry.api.queue("exports").reaches("a", "succeeded");
});

test("the relay makes its table, and sends a row", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const lines = guide("outbox", "An outbox")
    .replace(/postgres:\S+/, postgres.url)
    .trim()
    .split("\n");
  await shell(lines.slice(0, -1).join("\n"));
  const queue = belfry.api.queue("unpaid-orders");
  await queue.configure({ pull: true });
  const db = new pg.Client(postgres.url);
  await db.connect();
  await db.query(guide("outbox", "An outbox", "sql")).finally(() => db.end());
  await startLast(lines, { BELFRY_RELAY_FROM: postgres.url });
  await queue.reaches("order-42", "scheduled");
});

test("a store is copied", async () => {
  const [from, to] = [await ownRedis([]), await ownRedis([])];
  const on = (BELFRY_REDIS_URL) => ownBelfry({ BELFRY_REDIS_URL, BELFRY_NAMESPACE: "belfry" });
  const old = await on(from);
  await old.api.queue("copied").configure({ pull: true });
  await old.services[0].stop();
  await shell(guide("disk", "Moving a store").replace("redis://old:6379", from).replace("redis://new:6666", to));
  expect((await (await on(to)).api.queue("copied").send("GET", "")).body.pull).toBe(true);
});

test("the adapter's rule serves the metric that the overlay scales on", () => {
  const [{ seriesQuery }] = parse(guide("operations", "Scaling", "yaml")).externalRules;
  expect(read("k8s/scale-on-overdue/kustomization.yaml")).toContain(`name: ${seriesQuery}\n`);
});

test("the steps for Kubernetes are those of the README, which the test bed follows", () => {
  const linesOf = (all) => all.flatMap((code) => code.trim().split(/\n */));
  const steps = ["Kubernetes, for", "With Helm"].flatMap((heading) =>
    blocks("docs/guides/deployment.md", heading, "sh"),
  );
  expect(linesOf(steps)).toEqual(linesOf(blocks("README.md", "Deploy", "sh").slice(1)));
});
