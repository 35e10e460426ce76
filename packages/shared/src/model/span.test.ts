import { expect, test } from "vitest";
import { targetAttributes } from "./span.ts";

test("a span names a topic, and of a URL only its origin", () => {
  expect(targetAttributes({ topic: "orders" })).toMatchObject({ "messaging.destination.name": "orders" });
  expect(targetAttributes({ url: "https://[::1]/hooks/secret?key=secret" })).toEqual({
    "http.request.method": "POST",
    "url.full": "https://[::1]/",
    "server.address": "::1",
    "server.port": 443,
  });
});
