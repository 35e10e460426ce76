// These need a network, a disk or limits of their own, which Linux gives to any user.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { provide } from "@belfry/cli/servers/programs";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { BELFRY, cleanEnv } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir, tools } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";

/** Runs a script as the root of new namespaces, whose processes end with it. Their network has no way out. */
async function inNamespaces(script) {
  const DIR = scratchDir();
  onTestFinished(() => rmSync(DIR, { recursive: true, force: true }));
  const env = { ...cleanEnv, DIR, NODE: process.execPath, BELFRY, REDIS: await provide("redis-server", tools) };
  const flags = ["--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const args = [...flags, "bash", "-c", `ip link set lo up\n${script}`];
  return (await promisify(execFile)("unshare", args, { env, timeout: 60_000, killSignal: "SIGKILL" })).stdout;
}

test.each(["redis", "rediss"])("a Redis in protected mode is quoted, with a URL that begins %s", async (scheme) => {
  const output = await inNamespaces(`
    ip address add 10.0.0.1/32 dev lo
    "$REDIS" --dir "$DIR" --protected-mode yes >"$DIR/redis.log" &
    until grep -q "Ready to accept" "$DIR/redis.log"; do sleep 0.05; done
    BELFRY_REDIS_URL=${scheme}://10.0.0.1 "$NODE" "$BELFRY" api >"$DIR/api.log" &
    until grep '"warn"' "$DIR/api.log"; do sleep 0.05; done`);
  expect(output.split("\n")[0]).toMatch(/DENIED Redis is running in protected mode/);
});

test.each(["127.0.0.1", "localhost"])("a worker that has no file left for %s puts its task off", async (host) => {
  const [{ api, services, output }, receiver] = [await ownBelfry({}), await startReceiver()];
  onTestFinished(receiver.close);
  const limitFiles = (count) => promisify(execFile)("prlimit", [`--pid=${services[0].pid}`, `--nofile=${count}:`]);
  const queue = api.queue("q");
  const url = receiver.target().url.replace("127.0.0.1", host);
  await queue.create({ id: "a", delay: "1h", target: { url }, retry: { maxAttempts: 1 } });
  await limitFiles(3);
  await queue.move("a", { delay: "0s" });
  await until(() => /run out of files|last attempt failed/.test(output()));
  await limitFiles(1024);
  await queue.counted({ scheduled: 0, running: 0 });
  expect((await queue.get("a")).body).toMatchObject({ state: "succeeded", attempts: 1, history: [{ status: 200 }] });
  expect((await api.send("GET", "/metrics")).text).toMatch(/^belfry_worker_shortages_total [1-9]/m);
});

test("a disk that fills is named, and so is one that is full at the start", async () => {
  const output = await inNamespaces(`
    mount -t tmpfs -o size=4m none "$DIR"
    export BELFRY_DATA_DIR=$DIR
    fill() {
      until "$NODE" "$BELFRY" queues list >/dev/null 2>&1; do sleep 0.05; done
      cat /dev/zero >"$DIR/filler" 2>/dev/null
    }
    fill &
    "$NODE" "$BELFRY" standalone
    "$NODE" "$BELFRY" standalone || true`);
  expect(output.match(/"level":"fatal".*/g)).toEqual(Array(2).fill(expect.stringMatching(/The disk of .* is full/)));
});
