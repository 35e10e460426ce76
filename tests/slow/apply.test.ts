// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own variables
import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const apply = (text, flags = [], env = {}) =>
  command(["apply", "-f", "-", ...flags], { BELFRY_URL: belfry.api.url, TOKEN: 'Bearer "a": #1', ...env }, text);
const audit = () => belfry.api.pages("/v1/audit?");

const fileFor = (name, url, more = "") => `queues:
  ${name}:
    target: &target { url: "${url}", headers: { authorization: "\${TOKEN}" } }
    rate: { limit: 5, per: 60s }
    schedules:
      "007": { every: 1h, payload: { n: 12345678901234567890, price: "$\${PRICE}" }, tags: [b, a] }
      own: { cron: "0 6 1 * *", timezone: Europe/Berlin, group: g, target: *target${more} }
`;

test("applying twice changes nothing the second time, keeps each schedule's place, and sets paused", async () => {
  const [queue, target] = [belfry.api.queue("billing"), belfry.receiver.target()];
  const file = fileFor("billing", target.url);
  const planned = await apply(file, ["--dry-run"]);
  expect(planned.stdout).toMatch(
    /^\+ queue billing\n.*authorization: \*+\n.*\+ schedule 007 of billing: Every hour\n.*3 changes would be made/s,
  );
  expect((await queue.send("GET", "")).status).toBe(404);
  expect((await apply(file)).stdout).toBe(planned.stdout.replace("would be made", "made"));
  const [schedules, entries] = [await queue.schedules(), await audit()];
  expect((await apply(file)).stdout).toBe("No changes.\n");
  expect([await queue.schedules(), await audit()]).toEqual([schedules, entries]);

  const changed = await apply(file.replace("limit: 5", "limit: 6").replace("[b, a]", "[c]"), [], { TOKEN: "new" });
  expect(changed.stdout).toContain(
    "~ queue billing\n    rate.limit: 5 -> 6\n    target.headers.authorization: ********\n",
  );
  expect((await queue.schedules()).map(({ nextRunAt }) => nextRunAt)).toEqual(
    schedules.map(({ nextRunAt }) => nextRunAt),
  );
  await queue.send("POST", "/schedules/007/trigger");
  expect(await target.received()).toMatchObject([
    { headers: { authorization: "new" }, body: '{"n":12345678901234567890,"price":"${PRICE}"}' },
  ]);

  const isPaused = async (more) => {
    await apply(fileFor("billing", target.url, more));
    return (await queue.send("GET", "/schedules/own?group=g")).body.paused;
  };
  expect([await isPaused(", paused: true"), await isPaused(""), await isPaused(", paused: false")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("a value that came from the environment does not show when it is replaced", async () => {
  const fileWith = (query, value) => `x-shared: &shared { timeout: 5s }
queues:
  moved:
    <<: *shared
    target: { url: "http://127.0.0.1:1/?${query}", headers: { x.y: "${value}" } }
    schedules: { s: { every: 1h, payload: "Müller ${value}" } }
`;
  expect((await apply(fileWith("${TOKEN}", "${TOKEN}"), [], { TOKEN: "hidden" })).exit).toBe(0);
  const { stdout } = await apply(Buffer.from(fileWith("new", "plain"), "latin1"), ["--encoding", "windows-1252"]);
  expect(stdout).toMatch(/headers.x.y: \*+\n.*url: \S+new\n.*payload: Müller plain\n/s);
  expect(stdout).not.toContain("hidden");
});

test("pruning deletes only the schedules that the named queues have beyond the file", async () => {
  const [named, other] = [await belfry.queue(), await belfry.queue()];
  for (const queue of [named, other]) await queue.schedule("old", { every: "1h" });
  await named.send("POST", "/schedules/old/trigger");
  const settings = { target: { url: named.target.url }, paused: true, schedules: { new: { every: "1h" } } };
  const json = Buffer.from(
    `\ufeff${JSON.stringify({ queues: { [named.name]: settings } }, null, "\t").replaceAll("\n", "\r\n")}`,
    "utf16le",
  );
  expect((await apply(json, ["--json"])).json.changes).toMatchObject([
    { changed: ["paused"] },
    { action: "create", schedule: "new" },
  ]);
  expect((await apply(json, ["--prune"])).stdout).toBe(`- schedule old of ${named.name}\n1 change made.\n`);
  expect([(await named.schedules()).length, (await other.schedules()).length, (await named.list()).length]).toEqual([
    1, 1, 1,
  ]);
});

test.each([
  ["concurency: 5", /line 6: queues.second.concurency: is not known; did you mean "concurrency"\?/],
  ["timeout: 30", /line 6: queues.second.timeout: /],
  ["timeout: ${NOT_SET}", /line 6: NOT_SET is not set/],
  ["timeout: ${A:-1s}", /line 6: A variable is a name alone/],
  ["concurrency: 010", /line 6: 010 could be a number or a text/],
  ["pull: true", /line 5: queues.second.target: cannot be in a pull queue/],
  ["onFailure: { topic: t }", /line 6: queues.second.onFailure: a topic needs Kafka/],
  ["target: {}", /line 6: Map keys must be unique/],
  ["rate: { limit: ${TOKEN} }", /line 6: .*needs quotes/],
  ["schedules:\n      s:\n        cron: */5 * * * *", /line 8: /],
  ["schedules:\n      s:\n        payload: 1\n        cron: 0 25 * * *", /line 9: queues.second.schedules.s.cron: /],
  ["schedules:\n      s: { every: 1h, endAt: '2020-01-01T00:00Z' }", /line 7: queues.second.schedules.s/],
  ["timeout: 1s\n---\nqueues: {}", /line 7: A second document/],
  ["retry: !!set { a }", /line 6: JSON has no sets/],
  ["schedules: [a]", /line 6: queues.second.schedules: must be/],
])("the mistake %j names its line, and nothing changes", async (line, message) => {
  const target = `target: { url: "http://127.0.0.1:1/" }`;
  const { exit, stderr } = await apply(`queues:\n  first:\n    ${target}\n  second:\n    ${target}\n    ${line}\n`);
  expect([exit, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect((await belfry.api.queue("first").send("GET", "")).status).toBe(404);
});

test("a dry run of a PUT compares what is masked, and takes a reply's defaults for no change", async () => {
  const queue = await belfry.queue();
  const target = { url: queue.target.url, headers: { a: "one" } };
  const { body } = await queue.configure({ target });
  const changes = async (settings) => (await queue.send("PUT", "?dryRun=true", settings)).body;
  expect(await changes({ ...body, target })).toEqual({ changed: [] });
  expect(await changes({ target: { ...target, headers: { a: "two" } }, spread: "1m" })).toEqual({
    changed: ["spread", "target.headers.a"],
  });
  expect((await queue.send("GET", "")).body).toEqual(body);
});
