import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TokenSource } from "./tokens.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => vi.useRealTimers());

function source() {
  const asked = [];
  const request = () => new Promise((resolve, reject) => asked.push({ resolve, reject }));
  const grant = (token) => asked.at(-1).resolve({ token, lifeMs: 100_000, login: "basic" });
  return { tokens: new TokenSource(request), asked, grant };
}

test("a token is renewed before it lapses, and nobody waits for that", async () => {
  const { tokens, asked, grant } = source();
  const firsts = [tokens.get(), tokens.get()];
  grant("one");
  expect(await Promise.all(firsts)).toEqual(["one", "one"]);
  vi.advanceTimersByTime(69_000);
  expect([tokens.get(), asked.length]).toEqual(["one", 1]);
  vi.advanceTimersByTime(2000);
  expect([tokens.get(), tokens.get(), asked.length]).toEqual(["one", "one", 2]);
  grant("two");
  await expect.poll(() => tokens.get()).toBe("two");
});

test("while every token is refused, the next is asked for ever later, and at once again after a long peace", async () => {
  let granted = 0;
  const tokens = new TokenSource(async () => ({ token: String(++granted), lifeMs: 86_400_000, login: "basic" }));
  const askedAt = [];
  for (let second = 0; second < 1200; second++) {
    const token = await tokens.get();
    askedAt[granted - 1] ??= second;
    tokens.discard(token);
    vi.advanceTimersByTime(1000);
  }
  expect(askedAt).toEqual([0, 1, 2, 5, 12, 27, 58, 121, 248, 503, 802, 1101]);

  vi.advanceTimersByTime(300_000);
  const accepted = await tokens.get();
  vi.advanceTimersByTime(600_000);
  tokens.discard(accepted);
  expect(await tokens.get()).not.toBe(accepted);
});

test("a failed renewal harms nobody until the token is nearly over, and a stale refusal discards nothing", async () => {
  const { tokens, asked, grant } = source();
  await Promise.all([tokens.get(), grant("one")]);
  vi.advanceTimersByTime(80_000);
  tokens.discard("zero");
  expect(tokens.get()).toBe("one");
  vi.advanceTimersByTime(11_000);
  const late = tokens.get();
  asked.at(-1).reject(new Error("down"));
  await expect(late).rejects.toThrow("down");
});
