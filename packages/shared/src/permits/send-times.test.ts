import { expect, test } from "vitest";
import { SendTimes } from "./send-times.ts";

const latenessOf = (tookMs) => {
  const times = new SendTimes();
  return tookMs.map((ms, second) => Math.max(0, times.lateMs(ms, 1000 * second)));
};

test("slow handshakes stay late for as long as any request is quick", () => {
  expect(latenessOf([300, 300, 0, 300, 300, 0, 300, 300])).toEqual([280, 280, 0, 280, 280, 0, 280, 280]);
});

test("a delay that every request has is late only at first", () => {
  expect(latenessOf([300, 300, 300, 300, 310, 400])).toEqual([280, 280, 280, 0, 0, 80]);
});
