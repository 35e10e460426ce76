import { useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

// With one partition, 40 queues are more than a census reads.
const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin", BELFRY_PARTITIONS: "1" });
const withKey = async (queues) =>
  belfry.api.as((await belfry.admin.send("POST", "/v1/keys", { name: "n", queues, access: "read" })).body.secret);

test("among more dead queues than a census reads, a tenant gets its own counts, and a sample says that it is one", async () => {
  const target = { url: belfry.receiver.target(() => 410).url };
  for (const [name, count] of [["small", 1], ...range(40).map((n) => [`large-${n}`, 2])])
    await belfry.admin.queue(name).createAll(range(count).map(() => ({ target })));
  const overviewOf = async (client) => (await client.send("GET", "/v1/overview")).body;
  await until(async () => (await overviewOf(belfry.admin)).dead === 81);

  for (const pattern of ["small", "sm*"])
    expect(await overviewOf(await withKey([pattern]))).toMatchObject({
      dead: 1,
      isPartial: false,
      mostDead: [{ name: "small", dead: 1 }],
    });
  expect(await overviewOf(await withKey(["large-*"]))).toMatchObject({ dead: 64, isPartial: true });
});

test("a queue whose tasks die is failing until a success, and only its own keys see that", async () => {
  const [pushed, pulled] = [await belfry.queue(() => 410), await belfry.pullQueue()];
  const [reader, stranger] = [await withKey([pushed.name, pulled.name]), await withKey(["other"])];
  const failing = async (client) =>
    Object.fromEntries(
      (await client.send("GET", "/v1/overview")).body.queues.flatMap(({ name, failing }) =>
        failing ? [[name, `${failing.attempts} ${failing.error}`]] : [],
      ),
    );
  await Promise.all([pushed, pulled].map((queue) => queue.createAll(range(3).map((id) => ({ id })))));
  await pulled.counted({ overdue: 3 });
  for (const { token } of await pulled.take({ max: 3 }))
    await belfry.api.report("fail", { token, error: "no  disk", retry: false });
  const patiently = { timeout: 60_000 };
  await expect
    .poll(() => failing(reader), patiently)
    .toEqual({ [pushed.name]: "3 HTTP 410", [pulled.name]: "3 no  disk" });
  expect(await failing(stranger)).toEqual({});

  pushed.target.answer = () => 200;
  await pushed.redrive("0");
  await pulled.send("DELETE", "?force=true");
  // A new queue of that name has no past.
  await pulled.configure({ pull: true });
  await expect.poll(() => failing(reader), patiently).toEqual({});
});
