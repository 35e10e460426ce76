import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, RawJson, readJson } from "./json.ts";
import { Problem } from "./problem.ts";
import { decodeBody } from "./text.ts";

function attempt(read) {
  try {
    return { value: read() };
  } catch (error) {
    return { error };
  }
}

const plain = (value) =>
  JSON.stringify(value, (_, part) =>
    part instanceof ExactNumber || part instanceof RawJson ? JSON.parse(part.text) : part,
  );

test("a payload is the very text that was sent, and compacts to the same value", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.constantFrom(0, 2, "\t"), (value, indent) => {
      const text = JSON.stringify(value, null, indent).replaceAll("\n", "\r\n");
      const { payload } = readJson(`{ "payload" : ${text} }`);
      expect(payload.text).toBe(text);
      expect(payload.compact() ?? payload.text).toBe(JSON.stringify(value));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("damaged JSON is read exactly when JSON.parse reads it, and is otherwise a 400", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...'{}[]",:\\-+.eE0 \n\0\u00a0utn', "")), {
    maxLength: 2,
  });
  fc.assert(
    fc.property(fc.json({ maxDepth: 4 }), damage, fc.constantFrom("payload", "other"), (json, edits, name) => {
      const damaged = edits.reduce(
        (text, [at, cut, put]) =>
          text.slice(0, at % (text.length + 1)) + put + text.slice((at % (text.length + 1)) + cut),
        json,
      );
      const text = `{"${name}":${damaged}}`;
      const [ours, theirs] = [attempt(() => readJson(text)), attempt(() => JSON.parse(text))];
      if (!ours.error) return void expect(plain(ours.value)).toBe(JSON.stringify(theirs.value));
      expect(ours.error).toBeInstanceOf(Problem);
      expect(ours.error.status).toBe(400);
      if (!theirs.error) expect(ours.error.detail).toMatch(/given twice|__proto__/);
    }),
    { seed: 1, numRuns: 10_000 },
  );
});

test.each([
  ['{\r\n  "id": 1,\r\n}', /line 3, column 1.*Remove the comma/],
  ["{'id': 1}", /double quotes/],
  ['{"a":1}\n{"a":2}', /tasks\/batch/],
  ['{"delay":"1s","delay":"1d"}', /given twice/],
  ['{"a":"x', /it ends there/],
  ["[".repeat(100_000), /depth of 64/],
  [`{"payload":${"[".repeat(1_000_000)}`, /depth of 64/],
  [`[${"1,".repeat(300_000)}1]`, /values/],
])("a refusal names its cause: %#", (text, why) => expect(attempt(() => readJson(text)).error.detail).toMatch(why));

test("a header may be called payload", () => {
  expect(readJson('{"headers":{"payload":"x"}}')).toEqual({ headers: { payload: "x" } });
});

test("a body is read in the encodings that people save it in", () => {
  const text = '{"a":"é€"}';
  const utf16 = (content) => Buffer.from(content, "utf16le");
  const saved = [Buffer.from(`\ufeff${text}`), utf16(`\ufeff${text}`), utf16(`\ufeff${text}`).swap16()];
  expect(saved.map((bytes) => decodeBody(bytes))).toEqual(saved.map(() => text));
  expect(decodeBody(utf16(text).swap16(), 'application/json;charset="UTF-16BE"')).toBe(text);
  expect(decodeBody(Buffer.from([0x22, 0xc8, 0x22]), "application/json; charset=windows-1251")).toBe('"И"');
  expect(attempt(() => decodeBody(utf16(text), "text/plain; charset=ebcdic")).error.detail).toMatch(/"ebcdic"/);
  expect(attempt(() => decodeBody(Buffer.from(text), "text/plain; charset=latin1")).error.detail).toMatch(/"latin1"/);
  const windows = Buffer.from('{"a":"\xe9\x80"}', "latin1");
  expect(decodeBody(windows, "application/json; charset=windows-1252")).toBe(text);
  expect(attempt(() => decodeBody(windows)).error.detail).toMatch(/not valid UTF-8/);
});
