import { RawJson } from "@belfry/client";
import { readInstant } from "@belfry/shared/input";
import { describe, expect, test } from "vitest";
import { complete } from "../complete.ts";
import { fileRows } from "./file.ts";

async function read(content, chunkBytes = 65_536, defaults = {}) {
  const bytes = Buffer.from(content);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  const rows = [];
  for await (const some of fileRows(chunks(), { warn: () => undefined, ...defaults })) rows.push(...some);
  return rows.map((row) => {
    const error = complete(row, defaults);
    if (error) return `${row.where}: ${error}`;
    const { payload } = row.task;
    return JSON.parse(
      JSON.stringify({ ...row.task, payload: payload instanceof RawJson ? JSON.parse(payload.text) : payload }),
    );
  });
}

const AT = "2090-01-01T09:00Z";
const CLEAN = `id,runAt,tags,Name\n007,${AT},"a,b",Zoë €5\n008,${AT},,"two\nlines, ""quoted"""\n`;
const TASKS = [
  { id: "007", runAt: AT, tags: ["a", "b"], payload: { Name: "Zoë €5" } },
  { id: "008", runAt: AT, payload: { Name: 'two\nlines, "quoted"' } },
];
const delimited = (by) => CLEAN.replace(/".*?"+(?=[,\n])|,/gs, (found) => (found === "," ? by : found));

describe.each([3, 65_536])("in chunks of %d bytes", (chunkBytes) => {
  test.each([
    ["clean", CLEAN],
    ["a byte-order mark", `\ufeff${CLEAN}`],
    ["UTF-16", Buffer.from(`\ufeff${delimited("\t")}`, "utf16le")],
    ["UTF-16, big end first", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
    ["semicolons, announced", `sep=;\n${delimited(";")}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR, and no last line end", CLEAN.trim().replaceAll("\n", "\r")],
    ["other spellings of the headers", CLEAN.replace("id,runAt,tags", " ID , Run At,TAGS")],
    ["run_at", CLEAN.replace("runAt", "run_at")],
    ["a title and blank rows", `Delay report, "final\n,,,\n${CLEAN.replace("008", "\n,,,\n008")}\n\n`],
    ["two files in one", CLEAN.replace("008", "id,runAt,tags,Name\n008")],
    ["JSON Lines", `\n${TASKS.map((task) => JSON.stringify(task)).join("\r\n\r\n")}`],
    ["a JSON list", JSON.stringify(TASKS, null, 2)],
    ["a batch's body", JSON.stringify({ tasks: TASKS })],
    ["objects one after another", TASKS.map((task) => JSON.stringify(task, null, 2)).join("\n")],
    [
      "flat objects",
      JSON.stringify(TASKS.map(({ id, runAt, tags, payload }) => ({ ID: id, run_at: runAt, tags, ...payload }))),
    ],
  ])("%s", async (_, content) => expect(await read(content, chunkBytes)).toEqual(TASKS));

  const windows = (lineEnd) => Buffer.from(CLEAN.replace("€", "\x80").replaceAll("\n", lineEnd), "latin1");
  test.each([
    ["Windows-1252", windows("\r\n"), /UTF-8 in line 2\. .*--encoding windows-1252/, "windows-1252"],
    ["Windows-1252 with CR", windows("\r"), /UTF-8 in line 2\./, "cp1252"],
    ["UTF-16 with no mark", Buffer.from(CLEAN, "utf16le"), /zero byte in line 1\. .*--encoding utf-16le/, "utf-16le"],
  ])("%s is refused until it is named", async (_, content, message, encoding) => {
    await expect(read(content, chunkBytes)).rejects.toThrow(message);
    expect(await read(content, chunkBytes, { encoding })).toEqual(TASKS);
  });

  test("a file that changes its encoding, or ends within a character, is refused with the line", async () => {
    for (const end of ["\xa0\n", "\xc3"])
      await expect(read(Buffer.concat([Buffer.from(CLEAN), Buffer.from(end, "latin1")]), chunkBytes)).rejects.toThrow(
        /line 5.*mend that line/,
      );
    await expect(read(CLEAN, chunkBytes, { encoding: "latin1" })).rejects.toThrow("would garble it");
    await expect(read(CLEAN, chunkBytes, { encoding: "ansi" })).rejects.toThrow("--encoding ansi is not known");
  });
});

test("a file longer than its head loses no row", async () => {
  const tasks = Array.from({ length: 6000 }, (_, n) => ({ id: `é${n}`, runAt: AT, payload: `"]}\\${n}` }));
  const csv = `id,runAt,payload\n${tasks.map(({ id, payload }) => `${id},${AT},"${payload.replace('"', '""')}"`).join("\n")}`;
  for (const content of [csv, JSON.stringify(tasks), tasks.map((task) => JSON.stringify(task)).join("\n")])
    expect(await read(content, 1001)).toEqual(tasks);
});

test("a bad row is reported with its line, and spoils no other", async () => {
  const rows = await read(
    `Title\nid,runAt,payload\na,${AT},"x\ny"\nb,,1\nc,03/04/2090 09:00,1\nd,${AT},{oops\ne,${AT},1,2\n1.23457E+17,${AT},1\nf,${AT},1\ng,${AT},"open\nh,${AT},1\n`,
  );
  expect(rows.map((row) => row.id ?? row)).toEqual([
    "a",
    ...[
      /^line 5: it has no runAt/,
      /^line 6: .*--date-order/,
      /^line 7: payload is not valid JSON/,
      /^line 8: cell 4/,
      /^line 9: .*rounded/,
    ].map((pattern) => expect.stringMatching(pattern)),
    "f",
    expect.stringMatching(/^line 11: .*not closed/),
    "h",
  ]);
  const lines = await read(`{"id":"a","delay":"1h"}\n{"id":"b\n[1]\n{"id":"c","delay":"1h"}`);
  expect(lines.map((row) => row.id ?? row.slice(0, 6))).toEqual(["a", "line 2", "line 3", "c"]);
  expect(await read('[{"id":"a","delay":"1h"},\n{"id":"b"')).toEqual([
    { id: "a", delay: "1h" },
    expect.stringMatching(/^line 2: it ends/),
  ]);
});

test.each([3, 65_536])(
  "a stray quote or a missing cell costs only its own row, in chunks of %d bytes",
  async (chunkBytes) => {
    const bad = [
      `b,${AT},"Bob" Smith`,
      `c,${AT},{"a":1,"b":2}`,
      `d,${AT}`,
      `e,${AT},"oops\nf,${AT},5"`,
      `g,${AT},"x" y`,
    ];
    const padding = Array.from({ length: chunkBytes === 3 ? 1400 : 0 }, (_, n) => `p${n},${AT},${"x".repeat(80)}\n`);
    const rows = await read(
      `id,runAt,note\n${padding.join("")}${bad.map((row, n) => `good${n},${AT},ok\n${row}`).join("\n")}`,
      chunkBytes,
    );
    expect(
      rows.slice(padding.length).map((row) => row.id ?? Number.parseInt(row.slice(5), 10) - padding.length),
    ).toEqual(["good0", 3, "good1", 5, "good2", 7, "good3", 9, "good4", 12]);
  },
);

test("rows with no id that differ only in what is left out, or in their target, are different tasks", async () => {
  const lines = [
    { body: "x", to: 1 },
    { body: "x", to: 2 },
    { target: { topic: "t", key: "1" } },
    { target: { topic: "t", key: "2" } },
  ];
  const rows = [
    ...(await read(`runAt,email,payload\n${AT},a,1\n${AT},b,1\n`)),
    ...(await read(lines.map((line) => JSON.stringify({ runAt: AT, ...line })).join("\n"))),
  ];
  expect(new Set(rows.map(({ id }) => id)).size).toBe(6);
});

test("a quote that is not closed in a JSON list is named as the cause", async () => {
  const rows = await read('[\n{"id":"a","delay":"1d"},\n{"id":"b","delay":"1d},\n{"id":"c","delay":"1d"}\n]\n');
  expect(rows).toMatchObject([{ id: "a" }, expect.stringMatching(/^line 3: it has a quote that is not closed/)]);
});

test("JSON items that share a line are named by their place in the list", async () => {
  const rows = await read('[{"id":"a"},{"id":"b","delay":"1h"},{"id":"c"},\n{"id":"d"}]');
  expect(rows.map((row) => row.id ?? row.split(":")[0])).toEqual(["line 1, item 1", "b", "line 1, item 3", "line 2"]);
});

test("a row with no id gets the same one however its time is written, and wherever it stands", async () => {
  const [first] = await read("runAt,n\n2090-04-03T09:00+02:00,1\n");
  const [other, again] = await read("runAt;n\n3.4.2090 09:00;2\n03/04/2090 09:00;1\n", 100, {
    dateOrder: "dmy",
    timezone: "Europe/Berlin",
  });
  expect([again.id === first.id, other.id === first.id]).toEqual([true, false]);
});

test.each([
  ["id,when\na,tomorrow\n", /no runAt or delay column.*id, when/],
  ["id,runAt,Run At\n", /two columns for runAt/],
  ["PK\x03\x04rest", /spreadsheet/],
  [" \n", /empty/],
  ['// exported today\n# two rows\n{"delay":"1h"}\n', /comment or a code fence/],
  ['```json\r\n[\r\n{"delay":"1h"}]\r\n```', /comment or a code fence/],
])("the file %j is refused whole", (content, message) => expect(read(content)).rejects.toThrow(message));

describe("exports of databases and data frames", () => {
  const JSON_TEXT = String.raw`{"note":"a\nb \"c\""}`;
  const doubled = JSON_TEXT.replaceAll("\\", "\\\\");
  const payload = JSON.parse(JSON_TEXT);

  test.each([
    ['"{vip,""free trial"",NULL}"', ["vip", "free trial"]],
    ["{}", []],
    [`"['vip', ""it's""]"`, ["vip", "it's"]],
    ["['vip' 'trial']", ["vip", "trial"]],
    [`"('vip',)"`, ["vip"]],
    ["NULL", undefined],
  ])("the tags %s", async (cell, tags) =>
    expect(await read(`id,runAt,tags\na,${AT},${cell}\n`)).toEqual([{ id: "a", runAt: AT, tags }]),
  );

  test.each(["\t", ",", "|"])("PostgreSQL's text format, with %j between cells", async (by) => {
    const row = (...cells) => `${cells.map((cell) => cell.replaceAll(by, by === "\t" ? "\\t" : `\\${by}`)).join(by)}\n`;
    const rows = await read(
      `${row("id", "run_at", "payload")}${row("\\N", AT, doubled)}${row("\\N", AT, `x${by}y\\nz`)}\\.\n`,
    );
    expect(rows).toMatchObject([{ payload }, { payload: `x${by}y\nz` }]);
    expect(new Set(rows.map(({ id }) => id)).size).toBe(2);
  });

  test("backslashes that could be escapes are refused, until the format is named", async () => {
    const file = `id\trun_at\tpayload\na\t${AT}\t${doubled.replaceAll('\\\\"', "")}\n`;
    expect(await read(file)).toEqual([expect.stringMatching(/^line 2: .*--format postgres/)]);
    const noteIn = async (format) => (await read(file, 100, { format }))[0].payload.note;
    expect(await Promise.all(["postgres", "mysql", "csv"].map(noteIn))).toEqual(["a\nb c", "a\nb c", "a\\nb c"]);
    expect(await read(`id\trun_at\tpayload\na\t${AT}\t${JSON_TEXT}\n`)).toMatchObject([{ payload }]);
  });

  test.each([
    "run_at,time\n2090-03-04,14:30\n",
    "Run At;TIME;payload\n2090-03-04 00:00:00;14:30;1\n",
    `{"run_at":${Date.UTC(2090, 2, 4)},"time":"14:30"}`,
  ])("a date takes its time of day from the column time: %j", async (file) =>
    expect(await read(file)).toMatchObject([{ runAt: "2090-03-04 14:30" }]),
  );

  test.each([
    [`,id,run_at\n0,17.0,${AT}\n`, "17.0", [/first column/, /end in \.0/]],
    [` id | run_at \n----+--------\n a  | ${AT}\n(1 row)\n`, "a", []],
    [`id\trun_at\turl\na\t${AT}\tNULL\n`, "a", [/--format mysql/]],
  ])("%j gives one task", async (file, id, expected) => {
    const warnings = [];
    expect(await read(file, 100, { warn: (text) => warnings.push(text) })).toEqual([{ id, runAt: AT }]);
    expect(warnings).toEqual(expected.map((warning) => expect.stringMatching(warning)));
  });

  test.each(["4 March 2090", "Mar 4, 2090", "4.3.2090"])("the date %s takes one too", async (date) => {
    const [{ runAt }] = await read(`run_at;time\n${date};14:30\n`, 100, { dateOrder: "dmy" });
    expect(readInstant(runAt, "UTC")).toBe(Date.UTC(2090, 2, 4, 14, 30));
  });

  test("JSON inside a string stays a string, with a warning", async () => {
    const warnings = [];
    const file = JSON.stringify({ runAt: AT, payload: JSON_TEXT });
    expect(await read(file, 100, { warn: (text) => warnings.push(text) })).toMatchObject([{ payload: JSON_TEXT }]);
    expect(warnings).toEqual([expect.stringMatching(/delivered as strings/)]);
  });

  test.each([
    ["run_at,time\n2090-03-04,45\n", /no time of day/],
    [`run_at,payload\n${AT},{'a': 1}\n`, /json.dumps/],
    ['{"id":{"x":"p1"},"run_at":{"x":1930381200000}}', /orient="records"/],
  ])("the row of %j is refused", async (file, message) =>
    expect(await read(file)).toEqual([expect.stringMatching(message)]),
  );

  test.each([
    ['{"id":{"0":"p1"},"run_at":{"0":1930381200000}}', /orient="records"/],
    ['{"columns":["id","run_at"],"index":[0],"data":[["p1",1930381200000]]}', /orient="records"/],
    [`a|${AT}\n`, /no header line/],
  ])("%j is refused whole", (file, message) => expect(read(file)).rejects.toThrow(message));
});
