import { rmSync } from "node:fs";
import { freePort } from "@belfry/cli/servers/ports";
import { startRedis } from "@belfry/cli/servers/redis";
import { scratchDir, tools } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { closeWhenHalfOpen } from "./half-open.ts";

test("a connection whose write waits out a pause of writes is kept", async () => {
  const [dir, port] = [scratchDir(), await freePort()];
  const server = await startRedis({ dir, port }, tools);
  const [node, admin] = [new Redis(port, "127.0.0.1"), new Redis(port, "127.0.0.1")];
  const stopWatching = closeWhenHalfOpen(node, () => 0);
  onTestFinished(async () => {
    stopWatching();
    for (const client of [node, admin]) client.disconnect();
    await server.stop("SIGKILL");
    rmSync(dir, { recursive: true });
  });
  const id = await node.client("ID");
  await admin.client("PAUSE", 60_000, "WRITE");
  const writing = node.set("key", "value");
  // The write, and three probes.
  await until(async () => Number(/blocked_clients:(\d+)/.exec(await admin.info("clients"))[1]) >= 4);
  await admin.client("UNPAUSE");
  expect(await writing).toBe("OK");
  expect(await node.client("ID")).toBe(id);
});
