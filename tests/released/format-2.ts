// The kinds of data that came with store format 2: how record.ts makes them, and how the test finds them again.
import { selfSigned } from "@belfry/tests/certificates";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";

const KEPT = { retention: "36500d" };
const NAMES = ["grouped", "pulled", "secured", "parked"];

/** With so few slots, a handful of tasks for a host that hangs are parked. */
export const SETTINGS = {
  BELFRY_SECRETS_KEY: "the key of the released store's secrets",
  BELFRY_WORKER_CONCURRENCY: "32",
};

async function addGroups(queue, receiver) {
  const { url } = receiver.target(({ id }) => (id === "first" ? 500 : 200));
  await queue.configure({ ...KEPT, target: { url }, retry: { delays: ["30000d"] }, perGroup: { concurrency: 1 } });
  await queue.send("PUT", "/groups/limited", { concurrency: 2, rate: { limit: 1, per: "1h" } });
  await queue.send("POST", "/groups/held/pause");
  const inGroup = (group, ids) => ids.map((id) => ({ id, group }));
  await queue.createAll([
    ...inGroup("line", ["first", "second", "third"]),
    ...inGroup("held", ["second"]),
    ...inGroup("limited", ["a", "b"]),
  ]);
  await queue.schedule("quartz", { group: "line", cron: "0 0 9 ? * 2 2099", dialect: "quartz" });
  const calendar = [
    "DTSTART;TZID=Europe/Paris:20990105T090000",
    "RRULE:FREQ=WEEKLY",
    "EXDATE;TZID=Europe/Paris:20990105T090000",
  ];
  await queue.schedule("calendar", { rrule: calendar.join("\n") });
  await queue.counted({ succeeded: 1, running: 0 });
  await until(async () => (await queue.send("GET", "/groups/line")).body.waitingOn === "backoff");
}

async function addOpenAttempts(admin, queue, receiver) {
  await queue.configure({ ...KEPT, pull: true, lease: "1s", onSuccess: { url: receiver.target().url } });
  await queue.createAll(["small", "large", "snoozed", "open"].map((id) => ({ id })));
  await queue.counted({ overdue: 4 });
  const token = Object.fromEntries((await queue.take({ max: 4, lease: "1m" })).map((one) => [one.id, one.token]));
  await admin.report("succeed", { token: token.small, result: { pages: 3 } });
  await admin.report("succeed", { token: token.large, result: "r".repeat(3000) });
  await admin.report("snooze", { token: token.snoozed, runAt: "2099-01-01T00:00Z" });
  await queue.create({ id: "moved", delay: "1h" });
  await queue.move("moved", { runAt: "2099-01-01T00:00Z" });
  await queue.cancel("closed", "?final=true");
  return () => admin.report("heartbeat", { token: token.open, lease: "1s", progress: { page: 2 } });
}

/** Adds them, and pauses everything. */
export async function addFormat2(admin, receiver, dir) {
  const [grouped, pulled, secured, parked] = NAMES.map(admin.queue);
  await addGroups(grouped, receiver);
  const shortenLease = await addOpenAttempts(admin, pulled, receiver);
  const oauth2 = { tokenUrl: "https://login.example.com/token", clientId: "belfry", clientSecret: "fixture" };
  const { ca } = (await selfSigned(dir, "fixture")).pem;
  await secured.configure({ target: { url: "https://api.example.com/hooks", oauth2, tls: { ca } } });
  await parked.configure({ ...KEPT, target: { url: receiver.target(hang).url }, timeout: "10m" });
  await parked.createAll(range(20).map((id) => ({ id })));
  await until(async () => (await parked.send("GET", "")).body.waitingOn === "slots");
  await admin.send("POST", "/v1/pause");
  return shortenLease;
}

/** What the api shows of them, without what depends on the time or on a lease. */
export async function readFormat2(admin) {
  const shown = {};
  for (const queue of NAMES.map(admin.queue)) {
    const { counts: _counts, oldestOverdueAt: _at, waitingOn: _why, ...settings } = (await queue.send("GET", "")).body;
    const tasks = queue.name === "parked" ? [] : (await queue.list()).filter(({ id }) => id !== "open");
    const groups = await admin.pages(`/v1/queues/${queue.name}/groups?`);
    shown[queue.name] = {
      settings,
      schedules: await queue.schedules(),
      tasks: Object.fromEntries(tasks.map(({ waitingOn: _hold, ...task }) => [`${task.group}/${task.id}`, task])),
      groups: Object.fromEntries(groups.map(({ waitingOn: _hold, ...group }) => [group.group, group])),
    };
  }
  return shown;
}
