import { useBelfry } from "@belfry/tests/fixture";
import { blocks } from "@belfry/tests/manual";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { startPostgres } from "@belfry/tests/postgres";
import { BELFRY, startProcess } from "@belfry/tests/processes";
import { range, until } from "@belfry/tests/until";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";

const KEY = "k".repeat(32);
const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: KEY });
let postgres;
let db;
beforeAll(async () => {
  postgres = await startPostgres();
  db = new pg.Pool({ connectionString: postgres.url }).on("error", () => undefined);
  db.on("connect", (client) => client.on("error", () => undefined));
});
afterAll(() => db.end().then(postgres.stop));

async function start(env = {}, args = []) {
  const all = { BELFRY_RELAY_FROM: postgres.url, BELFRY_URL: belfry.api.url, BELFRY_API_KEY: KEY, ...env };
  const relay = await startProcess(process.execPath, [BELFRY, "relay", ...args], all);
  onTestFinished(() => relay.stop("SIGKILL"));
  return relay;
}

async function saidBy(starting) {
  const relay = await starting;
  await relay.exited;
  return relay.output();
}

beforeEach(async () => {
  await db.query("DROP TABLE IF EXISTS belfry_outbox");
  await saidBy(start({}, ["--install"]));
});

const insert = (queue, action, task, client = db) =>
  client.query("INSERT INTO belfry_outbox (queue, action, task) VALUES ($1, $2, $3)", [
    queue,
    action,
    typeof task === "string" ? task : JSON.stringify(task),
  ]);
const left = async () => (await db.query("SELECT task, error FROM belfry_outbox ORDER BY position")).rows;
const drained = () => until(async () => (await left()).every(({ error }) => error), 90_000);
const LATER = "2090-01-01T00:00:00.000Z";

test("the manual's rows schedule a timeout and cancel it, and a late copy does not bring it back", async () => {
  const queue = belfry.admin.queue("unpaid-orders");
  await queue.configure({ pull: true });
  const [create, cancel] = blocks("docs/guides/outbox.md", "An outbox", "sql");
  const relay = await (await start()).ready();
  await db.query(create).then(drained);
  expect((await queue.get("order-42")).body).toMatchObject({ state: "scheduled", payload: { orderId: 42 } });
  for (const sql of [cancel, create]) await db.query(sql).then(drained);
  expect((await queue.get("order-42")).body.state).toBe("cancelled");
  expect(relay.output()).not.toMatch(/BELFRY_RELAY_FROM|"level":"error"/);
});

test("a row that commits late is not missed, and keeps every digit of its payload", async () => {
  const queue = await belfry.queue();
  const slow = await db.connect();
  await slow.query("BEGIN");
  await insert(queue.name, "create", '{"id": "first", "payload": 130775545883395173}', slow);
  await insert(queue.name, "create", { id: "second" });
  await start();
  await queue.reaches("second", "succeeded");
  await slow.query("COMMIT").then(() => slow.release());
  expect((await queue.target.received(2))[1].body).toBe("130775545883395173");
});

test("the rows of one task, and of one group, keep their order among three relays", async () => {
  const queue = await belfry.pullQueue();
  await Promise.all(range(3).map(async () => (await start()).ready()));
  for (const round of range(8)) {
    for (const id of range(20))
      await insert(queue.name, round ? "put" : "create", { id, runAt: LATER, payload: round });
    await insert(queue.name, round % 2 ? "put" : "create", { id: `g${round}`, group: "g", runAt: LATER });
  }
  await insert(queue.name, "cancel", { id: 0 }).then(drained);
  const tasks = await queue.list("state=scheduled");
  expect(tasks.filter(({ group }) => !group).map(({ payload }) => payload)).toEqual(range(19).map(() => 7));
  expect((await queue.list("group=g")).map(({ id }) => id)).toEqual(range(8).map((n) => `g${n}`));
  expect([(await queue.get(0)).body.state, await left()]).toEqual(["cancelled", []]);
});

test("a refused row stays with its reason, and holds up no other", async () => {
  const queue = await belfry.pullQueue();
  for (const row of [
    [queue.name, "create", { id: "a", runAt: "soon" }],
    [queue.name, "delete", { id: "a" }],
    [queue.name, "create", "[1]"],
    [queue.name, "put", { payload: 1 }],
    ["no/queue", "create", {}],
    [queue.name, "create", { payload: "x".repeat(5_000_000) }],
    [queue.name, "create", { id: "a" }],
  ])
    await insert(...row);
  const relay = await start();
  await drained();
  const reasons = [/^runAt: "soon"/, /^action/, /JSON object/, /^task.id/, /^queue/, /KiB/];
  expect((await left()).map(({ error }) => error)).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  expect((await queue.counts()).scheduled).toBe(1);
  const { text } = await relay.api.send("GET", "/metrics");
  for (const line of ['rows_total{outcome="sent"} 1', 'rows_total{outcome="refused"} 6', 'rows{state="refused"} 6'])
    expect(text).toContain(`belfry_relay_${line}`);
});

test("rows wait for a right key and for room in their queue, and other queues go on", async () => {
  const [full, other] = [await belfry.pullQueue({ maxTasks: 1 }), await belfry.pullQueue()];
  await full.create({ id: "old" });
  await db.query("INSERT INTO belfry_outbox (queue, task) SELECT $1, '{}' FROM generate_series(1, 1500)", [full.name]);
  await insert(other.name, "create", {});
  for (const mistake of [{ BELFRY_API_KEY: "wrong" }, { BELFRY_URL: `${belfry.api.url}/v1` }]) {
    const mistaken = await start(mistake);
    await until(() => mistaken.output().includes("will be sent again"));
    await mistaken.stop();
  }
  await start();
  await other.counted({ scheduled: 1 });
  await insert(full.name, "cancel", { id: "old" });
  await full.reaches("old", "cancelled");
  await full.configure({ pull: true });
  await full.counted({ scheduled: 1500 });
  await until(async () => (await left()).length === 0);
});

test("a task that is after another queue's follows those rows, also while they wait for room", async () => {
  const [members, reports, other] = [
    await belfry.pullQueue({ maxTasks: 1 }),
    await belfry.pullQueue(),
    await belfry.pullQueue(),
  ];
  for (const id of ["a", "b"]) await insert(members.name, "create", { id });
  await insert(reports.name, "create", { id: "report", after: { queue: members.name, ids: ["a", "b"] } });
  await insert(other.name, "create", {});
  await start();
  await other.counted({ scheduled: 1 });
  await members.configure({ pull: true }).then(drained);
  expect([(await reports.get("report")).body.waitingOn, await left()]).toEqual(["tasks", []]);
});

test("a full queue with 60,000 rows that cancel each other holds up no other", async () => {
  const [full, other] = [await belfry.pullQueue({ maxTasks: 1 }), await belfry.pullQueue()];
  await full.create({ id: "old" });
  const pairs =
    "SELECT $1, action, jsonb_build_object('id', n) FROM generate_series(1, 30000) n, unnest(ARRAY['create', 'cancel']) action";
  await db.query(`INSERT INTO belfry_outbox (queue, action, task) ${pairs} ORDER BY n, action DESC`, [full.name]);
  await insert(other.name, "create", {});
  await start();
  await other.counted({ scheduled: 1 });
});

test("it names a missing table, a wrong database and a wrong URL, and never a password", async () => {
  await db.query("DROP TABLE belfry_outbox");
  expect(await saidBy(start())).toContain("Make it with --install.");
  const said = await saidBy(start({ BELFRY_RELAY_FROM: `${postgres.url.replace("@", ":hunter2@")}-not` }));
  expect([said.includes("does not exist"), said.includes("hunter2")]).toEqual([true, false]);
  expect(await saidBy(start({ BELFRY_RELAY_FROM: "mysql://db" }))).toContain("--from must be a URL");
});

test("through kills of the relays, the api and the database, each committed row is one task, and no other is any", async () => {
  const own = await ownBelfry({}, "cluster", ["api"]);
  const queue = own.api.queue("q");
  await queue.configure({ pull: true });
  await db.query("CREATE TABLE orders (n int)");
  let [next, isWriting] = [0, true];

  // The rows have no id, so one that is sent twice could be two tasks. `orders` says what was committed.
  async function writeOnce() {
    const [client, from] = [await db.connect(), 20 * next++];
    try {
      await client.query(`BEGIN; INSERT INTO orders SELECT generate_series(${from}, ${from + 19});
        INSERT INTO belfry_outbox (queue, task)
          SELECT 'q', jsonb_build_object('delay', '1d', 'payload', n) FROM generate_series(${from}, ${from + 19}) n;
        SELECT pg_sleep(${(from % 7) / 100}); ${from % 100 === 0 ? "ROLLBACK" : "COMMIT"}`);
    } finally {
      client.release();
    }
  }
  const writers = range(3).map(async () => {
    while (isWriting) await until(() => writeOnce().then(() => true));
  });
  const startRelay = () => start({ BELFRY_URL: own.api.url });
  const relays = [await startRelay(), await startRelay()];
  const kills = [
    async () => relays.push(await relays.shift().stop("SIGKILL").then(startRelay)),
    () =>
      own.services
        .at(-1)
        .stop("SIGKILL")
        .then(() => own.add("api", { BELFRY_LISTEN: own.services[0].listen })),
    postgres.crashAndRestart,
  ];
  for (const n of range(12)) {
    const before = (await queue.counts()).scheduled;
    await until(async () => (await queue.counts()).scheduled > before + 100);
    await kills[n % 3]();
  }
  isWriting = false;
  await Promise.all(writers).then(drained);

  const committed = (await db.query("SELECT n FROM orders ORDER BY n")).rows.map(({ n }) => n);
  expect((await queue.list("limit=1000")).map(({ payload }) => payload).sort((a, b) => a - b)).toEqual(committed);
  expect(await left()).toEqual([]);
  expect(committed.length).toBeLessThan(20 * next);
});
