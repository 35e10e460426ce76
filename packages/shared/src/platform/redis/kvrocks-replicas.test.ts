import { startLoneRedis } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { Replication } from "./replication.ts";

test("Kvrocks confirms a write that its replica had before anybody asked", async () => {
  const primary = await startLoneRedis([], "disk");
  const replica = await startLoneRedis([`replicaof 127.0.0.1 ${new URL(primary.env.BELFRY_REDIS_URL).port}`], "disk");
  const [writer, reader] = [primary, replica].map(({ env }) => new Redis(env.BELFRY_REDIS_URL));
  onTestFinished(() => Promise.all([writer.disconnect(), reader.disconnect(), primary.stop(), replica.stop()]));
  const replication = new Replication(writer, 1);
  for (const n of range(5)) {
    await writer.set("n", n);
    await until(async () => (await reader.get("n")) === String(n));
    await expect(replication.confirm(writer.stream, true)).resolves.toBeUndefined();
  }
});
