import { useBelfry } from "@belfry/tests/fixture";
import { newNamespace } from "@belfry/tests/namespace";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const overviewOf = async (api) => (await api.send("GET", "/v1/overview")).body;

const belfry = useBelfry("standalone");

test("a group that is busy stops with the attempt in progress", async () => {
  let finish;
  const held = new Promise((resolve) => {
    finish = () => resolve(200);
  });
  const queue = await belfry.queue(() => held);
  await queue.createAll(range(5).map((id) => ({ id, group: "g" })));
  await queue.target.received();
  await belfry.api.send("POST", "/v1/pause");
  finish();
  await queue.counted({ succeeded: 1, scheduled: 4 });
  expect(queue.target.deliveries).toHaveLength(1);
  await belfry.api.send("POST", "/v1/resume");
  await queue.counted({ succeeded: 5 });
});

test("each value of BELFRY_START_PAUSED pauses once", async () => {
  const BELFRY_NAMESPACE = newNamespace();
  async function startsPaused(BELFRY_START_PAUSED, resumes = true) {
    const { api, stop } = await ownBelfry({ BELFRY_NAMESPACE, BELFRY_START_PAUSED });
    const { paused } = await overviewOf(api);
    if (resumes) await api.send("POST", "/v1/resume");
    await stop();
    return paused;
  }
  const starts = [["false"], ["true", false], [""], ["true"], ["2031-03-04"]];
  const seen = [];
  for (const start of starts) seen.push(await startsPaused(...start));
  expect(seen).toEqual([false, true, true, false, true]);
});
