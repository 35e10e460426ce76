import { freePort } from "@belfry/cli/servers/ports";
import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
const run = (line, env = {}) =>
  command(line.split(" "), { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: "admin", ...env });

test("the exit code says what went wrong", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  const outcomes = [
    await run(`tasks get a -q ${queue.name}`),
    await run(`tasks create a -q ${queue.name} --delay 2h --json`),
    await run("tasks get a"),
    await run(`tasks get b -q ${queue.name}`),
    await run("status", { BELFRY_URL: `http://127.0.0.1:${await freePort()}` }),
    await run("keys list", { BELFRY_API_KEY: "wrong" }),
  ];
  expect(outcomes.map(({ exit }) => exit)).toEqual([0, 1, 2, 3, 4, 5]);
  expect(outcomes[1].json.error.code).toBe("id_in_use");
  expect(outcomes.slice(1).filter(({ stderr }) => stderr === "" || /\n +at /.test(stderr))).toEqual([]);
});

test("JSON keeps every digit, and a table keeps users' text from driving the terminal", async () => {
  const queue = await belfry.queue(({ response }) => void response.writeHead(410).end("\x1b[2Jgone"));
  await run(`tasks create a\u202e -q ${queue.name} --payload {"n":130775545883395173,"s":"\u009b2J"}`);
  await queue.reaches("a\u202e", "dead");
  expect((await run(`tasks list -q ${queue.name} --json`)).stdout).toContain('"n":130775545883395173');
  const shown =
    (await run(`tasks list -q ${queue.name}`)).stdout + (await run(`tasks get a\u202e -q ${queue.name}`)).stdout;
  expect(shown).toMatch(/^ID +STATE +RUN AT.*gone/s);
  expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  await until(async () =>
    (await run("status --json")).json.queues.some(({ name, dead }) => name === queue.name && dead === 1),
  );
});

test("tasks and groups are managed by their group's name", async () => {
  const queue = await belfry.queue();
  const json = async (line) => (await run(`${line} -q ${queue.name} --json`)).json;
  await run(`queues set ${queue.name} --group-rate 5/s`);
  expect((await run(`queues set ${queue.name} --no-group-ordered --json`)).json.perGroup).toEqual({
    ordered: false,
    rate: { limit: 5, per: "1s" },
  });
  await json("groups pause acme");
  await json("groups set acme --concurrency 3");
  await json("tasks create a -g acme");
  expect(await json("groups set acme --rate 1/m")).toMatchObject({
    concurrency: 3,
    rate: { limit: 1 },
    waitingOn: "group",
  });
  expect(await json("groups list")).toMatchObject([{ group: "acme", unfinished: 1, paused: true }]);
  expect(await run(`tasks cancel a -q ${queue.name}`)).toMatchObject({
    exit: 3,
    stderr: expect.stringMatching(/"acme".*--group/),
  });
  expect((await json("tasks cancel a --group acme")).state).toBe("cancelled");
});

test("queues set changes what it is given, and leaves the rest", async () => {
  const { url } = belfry.receiver.target();
  expect((await run(`queues set limits --url ${url} --concurrency 3 --json`)).json.concurrency).toBe(3);
  const { json } = await run("queues set limits --rate 10/s --breaker 5/30s --reset concurrency --json");
  expect([json.target.url, json.rate, json.breaker, json.concurrency]).toEqual([
    url,
    { limit: 10, per: "1s" },
    { failures: 5, cooldown: "30s" },
    undefined,
  ]);
});

test("schedules list says which are paused and which have ended", async () => {
  const queue = await belfry.queue();
  await queue.schedule("a", { cron: "@daily" });
  await queue.schedule("b", { cron: "@daily", paused: true });
  await queue.schedule("c", { every: "1s", maxRuns: 1 });
  await queue.target.received();
  const { stdout } = await run(`schedules list -q ${queue.name}`);
  expect(stdout).toMatch(/^ID .* STATE .*\na .* active .*\nb .* paused\nc .* ended /);
});
