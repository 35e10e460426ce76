import { deploy } from "@belfry/tests/processes";
import { startNativeServers } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";
import { useDashboard } from "./operator.ts";

const { belfry, open } = useDashboard();

function verdictOf(page) {
  const region = page.getByRole("region", { name: "Verdict" });
  return { region, says: (text, role = "status") => region.getByRole(role).getByText(text).waitFor() };
}

test("a queue that fails every attempt is the verdict, until one succeeds", async () => {
  const queue = await belfry.queue(() => 503, {
    retry: { maxAttempts: 10_000, initialDelay: "1s", maxDelay: "1s" },
  });
  await queue.create({ id: "a" });
  const { region, says } = verdictOf(await open("/"));
  await says(`Every attempt in ${queue.name} fails.`, "alert");
  expect(await region.textContent()).toMatch(/HTTP 503.*Checked (just now|\d+ s ago)/);
  queue.target.answer = () => 200;
  await says("Everything is on time.");
});

test("a queue that is hours behind its limit is a warning, and an open breaker comes before it", async () => {
  const slow = await belfry.queue(undefined, { rate: { limit: 1, per: "1h" } });
  await slow.createAll(range(5).map((id) => ({ id, runAt: Date.now() - 3 * 3_600_000 })));
  const page = await open("/");
  const { region, says } = verdictOf(page);
  await says(`The queue ${slow.name} is behind its rate limit.`);
  expect(await region.textContent()).toContain("the oldest by 3 h. Raise the limit");

  const broken = await belfry.queue(() => 500, { breaker: { failures: 1, cooldown: "1h" } });
  await broken.create({ id: "a" });
  await says(`The queue ${broken.name} has an open breaker.`, "alert");
  await page.shows("is behind its rate limit");
  for (const queue of [slow, broken]) await queue.send("DELETE", "?force=true");
});

test("one death with no success since is a warning, and so are tasks that expire for want of a consumer", async () => {
  const [rare, untaken] = [await belfry.queue(() => 410), await belfry.pullQueue({ expiresAfter: "4m" })];
  await Promise.all([rare.create({}), untaken.create({ runAt: Date.now() - 130_000 })]);
  const page = await open("/");
  await verdictOf(page).says(`A task of ${rare.name} has died.`);
  await page.shows(`The queue ${untaken.name} lacks consumers.`);
  for (const queue of [rare, untaken]) await queue.send("DELETE", "?force=true");
});

test("a death stays in the verdict when another attempt fails, and tasks that expire reach it", async () => {
  const queue = await belfry.queue(({ id }) => (id === "dies" ? 410 : 503), { retry: { delays: ["1h"] } });
  await queue.create({ id: "dies" });
  const page = await open("/");
  const { region, says } = verdictOf(page);
  await says(`A task of ${queue.name} has died.`);
  await queue.create({ id: "fails" });
  await region.getByText("The last error: HTTP 503").waitFor();
  await says(`A task of ${queue.name} has died.`);
  await queue.send("DELETE", "?force=true");

  const stale = await belfry.queue(undefined, { expiresAfter: "1s" });
  await stale.create({ runAt: Date.now() - 5000 });
  await says(`Tasks of ${stale.name} have expired.`);
  await stale.send("POST", "/tasks/purge", { state: "expired" });
  await says("Everything is on time.");
});

test("a server that stops on an idle cluster is named, in the verdict and on the Cluster page", async () => {
  const infra = await startNativeServers();
  onTestFinished(infra.stop);
  const own = await deploy("cluster", infra.env, { BELFRY_ADMIN_KEY: "admin" }, ["api", "poller", "worker"]);
  onTestFinished(own.stop);
  const page = await open("/cluster", { url: own.api.url });
  const { says } = verdictOf(page);
  const shows = (name, health) => page.locator("dl div", { hasText: new RegExp(`^${name}${health}$`) }).waitFor();
  for (const name of ["Redis", "Kafka", "etcd"]) await shows(name, "Answers");

  process.kill(infra.servers.etcd.pid, "SIGSTOP");
  await Promise.all([says("etcd does not answer.", "alert"), shows("etcd", "Does not answer")]);
  process.kill(infra.servers.etcd.pid, "SIGCONT");
  await says("Everything is on time.");
  await infra.servers.Kafka.stop("SIGKILL");
  await Promise.all([says("Kafka does not answer.", "alert"), shows("Kafka", "Does not answer")]);
  await own.api
    .as("admin")
    .queue("q")
    .create({ target: { url: belfry.receiver.target().url } });
  await until(() => own.output().includes("gives up its partitions"));
  await infra.servers.etcd.stop("SIGKILL");
  await shows("etcd", "Does not answer");
});

test("everything is paused and resumed", async () => {
  const page = await open("/");
  const { says } = verdictOf(page);
  await page.push("Pause everything…");
  await page.push("Pause everything");
  await says("Everything is paused.", "alert");
  await page.push("Resume everything…");
  await page.push("Resume everything");
  await says("Everything is on time.");
});

test("one success among many failures is not all well", async () => {
  const own = await deploy("standalone", inject("servers"), { BELFRY_ADMIN_KEY: "admin" });
  onTestFinished(own.stop);
  const { url } = belfry.receiver.target(({ id }) => (id === "lucky" ? 200 : 410));
  const queue = own.api.as("admin").queue("flaky");
  await queue.createAll(range(60).map((id) => ({ id, target: { url } })));
  await queue.counted({ dead: 60 });
  await queue.create({ id: "lucky", target: { url } });
  const { region, says } = verdictOf(await open("/", { url: own.api.url }));
  await says("Most recent attempts have failed.");
  await region.getByText("60 of the last 61.").waitFor();
});

test("a frozen api is an alert within 12 s of the page's clock, on any view, and its return ends that", async () => {
  const page = await open("/");
  await page.clock.install();
  await page.visit("/keys");
  await page.reload();
  const { region, says } = verdictOf(page);
  await says("Everything is on time.");
  await page.clock.pauseAt((await page.evaluate("Date.now()")) + 1000);
  const [{ pid }] = belfry.services;
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => process.kill(pid, "SIGCONT"));
  for (const _ of range(11)) await page.clock.runFor(1000);
  await says("Belfry does not answer.", "alert");
  expect(await region.textContent()).toMatch(/Checked 1\d s ago/);
  process.kill(pid, "SIGCONT");
  await page.clock.resume();
  await says("Everything is on time.");
});

test("with no poller, the verdict says so, and the workers' rescues show", async () => {
  const queue = await belfry.queue();
  await Promise.all(belfry.services.filter(({ role }) => role === "poller").map((one) => one.stop("SIGKILL")));
  await queue.create({});
  const page = await open("/");
  await verdictOf(page).says("No poller is running.", "alert");
  await page.shows("Workers are rescuing tasks");
  await page.follow("Cluster");
  await page.locator('td[data-label="Rescued"]', { hasText: /^[1-9]/ }).waitFor();
});
