import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { BatchTurns } from "./batch-turns.ts";

const STAYS = new AbortController().signal;

/** Batches whose work on the store lasts until the test ends it. */
function newLine() {
  const [line, begun, ends] = [new BatchTurns(), [], new Map()];
  const work = (name) => new Promise((resolve, reject) => begun.push(name) && ends.set(name, { resolve, reject }));
  const send = (name, items = 1000, hangUp = STAYS) => line.hold(items, hangUp, (inTurn) => inTurn(() => work(name)));
  return { line, begun, ends, send };
}

test("4,000 items are worked on at once, and the rest follow in order, after a failure too", async () => {
  const { begun, ends, send } = newLine();
  const sent = [...range(5).map((n) => send(n)), send("small", 1)];
  await until(() => begun.length >= 4);
  expect(begun).toEqual([0, 1, 2, 3]);
  ends.get(1).reject(new Error("the store is away"));
  await expect(sent[1]).rejects.toThrow("the store is away");
  await until(() => begun.length >= 5);
  expect(begun).toEqual([0, 1, 2, 3, 4]);
  ends.get(0).resolve("stored");
  expect(await sent[0]).toBe("stored");
  await until(() => begun.includes("small"));
});

test("past 100,000 items a batch is refused untouched, until one is answered", async () => {
  const { line, begun, ends, send } = newLine();
  const [first] = range(100).map((n) => send(n));
  const serve = async () => "served";
  await expect(line.hold(1, STAYS, serve)).rejects.toMatchObject({ code: "overloaded" });
  await until(() => begun.length > 0);
  ends.get(0).resolve();
  await first;
  expect(await line.hold(1000, STAYS, serve)).toBe("served");
});

test("a batch whose caller hung up is dropped only if it had to wait", async () => {
  const { begun, ends, send } = newLine();
  for (const n of range(4)) send(n, 1000, AbortSignal.abort());
  const dropped = send("dropped", 1000, AbortSignal.abort());
  send("empty", 0);
  await until(() => begun.length >= 4);
  ends.get(0).resolve();
  await expect(dropped).rejects.toMatchObject({ code: "invalid_request" });
  await until(() => begun.length >= 5);
  expect(begun).toEqual([0, 1, 2, 3, "empty"]);
});
