import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";

const TASKS = 3000;

/** Runs `faults` while tasks wait for slots, and fails unless each is delivered once their host answers again. */
export async function besideHangingHost(rig, faults) {
  const receiver = await startReceiver();
  try {
    const target = receiver.target(hang);
    const queue = rig.apis[0].queue(`hanging-${randomUUID().slice(0, 8)}`);
    await queue.configure({ target: { url: target.url }, timeout: "10m", retry: { maxAttempts: 1 } });
    await queue.createAll(range(TASKS).map((id) => ({ id })));
    await until(async () => (await queue.send("GET", "")).body.waitingOn === "slots");
    await faults();

    target.answer = () => 200;
    for (const { response } of target.deliveries) response.end();
    await queue.counted({ succeeded: TASKS }, 120_000);
    assert.equal(new Set(target.deliveries.map(({ id }) => id)).size, TASKS);
  } finally {
    receiver.close();
  }
}
