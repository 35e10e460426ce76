import { execFileSync } from "node:child_process";
import { existsSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { launch } from "@belfry/cli/servers/child";
import { startKvrocks } from "@belfry/cli/servers/kvrocks";
import { freePort } from "@belfry/cli/servers/ports";
import { command } from "@belfry/tests/command";
import { scratchDir, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { belfryOn, ownTarget } from "./belfry-on.ts";

const MEBIBYTE = 2 ** 20;

/** A file system of 1 GiB that only one process has mounted, and that is reached through that process. */
async function smallDisk() {
  const mountPoint = scratchDir();
  const script = 'mount -t tmpfs -o size=1g none "$0" && touch "$0/mounted" && exec sleep 3600';
  const holder = launch({ command: "unshare", args: ["-rm", "sh", "-c", script, mountPoint] });
  onTestFinished(() => holder.stop("SIGKILL").then(() => rmSync(mountPoint, { recursive: true })));
  const root = `/proc/${holder.pid}/root${mountPoint}`;
  await until(() => existsSync(join(root, "mounted")));
  let ballasts = 0;
  return {
    root,
    leaveFree(bytes: number) {
      const { bavail, bsize } = statfsSync(root);
      execFileSync("fallocate", ["-l", String(bavail * bsize - bytes), join(root, `ballast-${ballasts++}`)]);
    },
    empty: () => range(ballasts).map((n) => rmSync(join(root, `ballast-${n}`))),
  };
}

async function onSmallDisk(config = []) {
  const [disk, port, target] = [await smallDisk(), await freePort(), await ownTarget()];
  const start = () => startKvrocks({ dir: join(disk.root, "kvrocks"), port, config }, tools);
  const server = { now: await start() };
  onTestFinished(() => server.now.stop("SIGKILL"));
  const belfry = await belfryOn(`redis://127.0.0.1:${port}`);
  const queue = belfry.api.queue("q");
  await queue.configure({ target: { url: target.url } });
  const restart = async () => Object.assign(server, { now: await server.now.stop("SIGKILL").then(start) });
  return { disk, belfry, queue, target, restart };
}

test("a nearly full disk is a 507 for new tasks, and the stored ones are still delivered", async () => {
  const { disk, belfry, queue, target } = await onSmallDisk();
  await queue.createAll(range(200).map((id) => ({ id, delay: "1h" })));
  disk.leaveFree(200 * MEBIBYTE);
  const refused = await until(async () => {
    const reply = await queue.create({ delay: "1h", tags: ["probe"] });
    return reply.status !== 201 && reply;
  });
  expect(refused.body).toMatchObject({ status: 507, code: "store_full" });
  expect((await queue.create({ id: "7", delay: "1h" })).status).toBe(200);
  await queue.send("POST", "/tasks/cancel", { tag: "probe" });
  for (const id of range(200)) await queue.move(id, { delay: "0s" });
  await queue.counted({ succeeded: 200, scheduled: 0 });
  expect([target.deliveries.length, await belfry.services[0].probe("/readyz")]).toEqual([200, 200]);

  const doctor = await command(["doctor"], { ...belfry.env, BELFRY_URL: belfry.api.url });
  expect(doctor.stdout).toMatch(/problem +Kvrocks disk: \d+ MiB used of 768 MiB/);
  expect((await belfry.api.send("GET", "/metrics")).text).toContain(
    `belfry_store_disk_limit_bytes{node="0"} ${768 * MEBIBYTE}`,
  );
  disk.empty();
  await until(async () => (await queue.create({})).status === 201);
  expect(belfry.output()).not.toMatch(/"level":"error"/);
});

test("a disk with no room at all refuses every change, loses nothing, and works again once it has room", async () => {
  // Kvrocks sets room aside for its log, as much as one buffer.
  const { disk, belfry, queue, restart } = await onSmallDisk(["rocksdb.write_buffer_size 1"]);
  const payload = "x".repeat(1000);
  await queue.createAll(range(300).map((id) => ({ id, delay: "1h", payload })));
  disk.leaveFree(0);

  // Many at once, so that a transaction of several scripts fails, with reads behind it.
  const [moved, statuses] = [new Map(), new Set()];
  async function moveAndRead(id, runAt) {
    const [move, read] = await Promise.all([queue.move(id, { runAt }), queue.get(id)]);
    if (move.status === 200) moved.set(id, runAt);
    if (read.status === 200) expect(read.body).toMatchObject({ id: String(id), payload });
    statuses.add(move.status).add(read.status);
  }
  for (let round = 1; !statuses.has(507); round++) {
    expect(round).toBeLessThan(200);
    await Promise.all(range(100).map((id) => moveAndRead(id, new Date(Date.UTC(2090, 0, round)).toISOString())));
  }
  expect([...statuses].filter((status) => ![200, 503, 507].includes(status))).toEqual([]);
  await queue.reaches("7", "scheduled");

  disk.empty();
  await until(async () => (await queue.create({ id: "after" })).status < 300);
  await queue.reaches("after", "succeeded");
  await restart();
  await queue.counted({ scheduled: 300, succeeded: 1 });
  // A move with no definite answer may have followed.
  for (const [id, runAt] of moved) expect((await queue.get(id)).body.runAt >= runAt).toBe(true);
  expect([moved.size > 0, belfry.output()]).toEqual([true, expect.not.stringContaining('"level":"error"')]);
});
