// The kinds of data that came with store format 3: how record.ts makes them, and how the test finds them again.
import { until } from "@belfry/tests/until";

const KEPT = { retention: "36500d" };
const NAMES = ["ruled", "bundled", "endpoints", "qstash"];
const LATER = "2099-01-01T00:00Z";

async function addRules(queue, receiver) {
  const { url } = receiver.target();
  await queue.configure({ ...KEPT, target: { url }, concurrency: 1, keepResponse: true, keepPayloads: true });
  const closed = (new Date().getUTCHours() + 12) % 24;
  const at = (minute) => `${String(closed).padStart(2, "0")}:${minute}`;
  await queue.send("PUT", "/groups/asleep", { hours: { from: at("00"), to: at("01"), timezone: "Africa/Abidjan" } });
  await queue.createAll([
    { id: "ended", tags: ["rows"], payload: "p".repeat(2000) },
    { id: "member", tags: ["rows"], runAt: LATER },
    { id: "after tag", after: { tag: "rows" } },
    { id: "after id", after: { ids: ["after tag"], always: true } },
    { id: "closed", group: "asleep" },
  ]);
  await queue.counted({ succeeded: 1 });
  await until(async () => (await queue.send("GET", "/tasks/closed?group=asleep")).body.waitingOn === "hours");
  await queue.send("POST", "/pause");
  await queue.createAll([
    { id: "last", priority: 5, path: "/bytes", bodyBase64: "AP8=" },
    { id: "urgent", priority: 1 },
  ]);
}

async function addEndpoint(queue, receiver) {
  const { url } = receiver.target(({ id }) => (id === "logged" ? 200 : 500));
  const perGroup = { breaker: { failures: 1, cooldown: "1d" } };
  await queue.configure({ ...KEPT, allowedTargets: ["127.0.0.1"], retry: { delays: ["30000d"] }, perGroup });
  await queue.send("PUT", "/groups/acme", { target: { url, headers: { "x-token": "fixture" } } });
  await queue.createAll(["logged", "failing", "behind"].map((id) => ({ id, group: "acme", payload: 1 })));
  await until(async () => (await queue.send("GET", "/groups/acme")).body.breakerOpenedAt);
}

export async function addFormat3(admin, receiver) {
  const [ruled, bundled, endpoints] = NAMES.map(admin.queue);
  await addRules(ruled, receiver);
  await addEndpoint(endpoints, receiver);
  await bundled.configure({ ...KEPT, target: { url: receiver.target().url }, bundle: { max: 3, wait: "1d" } });
  await bundled.createAll(["a", "b"].map((id) => ({ id, group: "digest" })));
  await admin.send("POST", "/qstash/v2/topics/all/endpoints", { endpoints: [{ url: "https://example.com/a" }] });
  await admin.send("POST", "/qstash/v2/publish/all", "hello", { "upstash-not-before": `${Date.parse(LATER) / 1000}` });
  const quota = { tasks: 5, queues: 2, rate: { limit: 10, per: "1s" } };
  await admin.send("POST", "/v1/keys", { name: "tenant", queues: ["t-*"], access: "write", expiresAt: LATER, quota });
}

/** What the api shows of them, without what depends on the time. */
export async function readFormat3(admin) {
  const get = async (path) => (await admin.send("GET", path)).body;
  const timeless = ({ counts, oldestOverdueAt, waitingOn, nextAttemptAt, lastUsedAt, ...rest }) => rest;
  const byName = (items, nameOf) => Object.fromEntries(items.map((item) => [nameOf(item), timeless(item)]));
  const shown = {
    secrets: (await get("/v1/queues/endpoints/groups/acme/signing-secrets")).secrets,
    log: await admin.queue("endpoints").list("group=acme&order=newest"),
    urlGroups: await get("/qstash/v2/topics"),
    keys: byName(await admin.pages("/v1/keys?"), ({ name }) => name),
  };
  for (const name of NAMES) {
    shown[name] = {
      settings: timeless(await get(`/v1/queues/${name}`)),
      tasks: byName(await admin.queue(name).list(), ({ id }) => id),
      groups: byName(await admin.pages(`/v1/queues/${name}/groups?`), ({ group }) => group),
    };
  }
  return shown;
}
