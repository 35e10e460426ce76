import { deploy } from "@belfry/tests/processes";
import { startLoneRedis, startNativeServers } from "@belfry/tests/servers";
import { Pool } from "undici";
import { PAYLOAD } from "./loads.ts";
import { watchRedis } from "./usage.ts";

const CLUSTER = ["api", "poller", "poller", "worker", "worker"];
const PAYLOAD_JSON = JSON.stringify(PAYLOAD);

/** Rewrites are measured apart, so none starts by itself in the middle of another measurement. */
export const redisConfig = (appendfsync) => [`appendfsync ${appendfsync}`, "auto-aof-rewrite-percentage 0"];

export function taskJson({ id, group, runAtMs }, more = "") {
  const runAt = runAtMs ? `"runAt":"${new Date(runAtMs).toISOString()}",` : "";
  return `{"id":"${id}",${group ? `"group":"${group}",` : ""}${runAt}${more}"payload":${PAYLOAD_JSON}}`;
}

/** A new Belfry on new servers, as `scripts/start` runs it. Every queue delivers to `url`. With "disk" for `appendfsync`, on Kvrocks. */
export async function startBelfry(mode: "cluster" | "standalone", appendfsync: string, url: string, program?: string) {
  const server = appendfsync === "disk" ? [[], "disk"] : [redisConfig(appendfsync)];
  const infra = await (mode === "cluster" ? startNativeServers : startLoneRedis)(...server);
  return deployOn(infra, mode, url, CLUSTER, program);
}

/** The same on servers that run already. It stops them when it stops. */
export async function deployOn(infra, mode, url: string, roles = CLUSTER, program?: string) {
  const belfry = await deploy(mode, infra.env, infra.settings, roles, program);
  const redis = await watchRedis(infra.env.BELFRY_REDIS_URL);
  const pool = new Pool(belfry.api.url);
  const pids = Object.fromEntries(Object.entries(infra.servers).map(([name, { pid }]) => [name, [pid]]));
  for (const { role, pid } of belfry.services) pids[role] = [...(pids[role] ?? []), pid];

  const answerTo = async (path, body) => (await pool.request({ method: "POST", path, body })).body.text();
  const wrong = (path, text) => new Error(`${path} answered ${text.slice(0, 100)} … ${text.slice(-400)}`);

  async function post(path, body, isRight) {
    const text = await answerTo(path, body);
    if (!isRight(text)) throw wrong(path, text);
  }

  /** A disk that stalls gives 503s. The batch then goes once more, as the client would send it, and that time counts. */
  async function postBatch(path, tasks) {
    const body = `{"tasks":[${tasks.join(",")}]}`;
    const text = await answerTo(path, body);
    if (text.startsWith(`{"created":${tasks.length},`)) return;
    if (!text.includes('"store_unavailable"')) throw wrong(path, text);
    console.error(`Sending a batch again: ${wrong(path, text).message}`);
    await post(path, body, (again) => again.includes('"failed":0,'));
  }

  /** Each task also gets these fields. */
  function into(name, fields?) {
    const more = fields && `${JSON.stringify(fields).slice(1, -1)},`;
    const toJson = (task) => taskJson(task, more);
    const path = `/v1/queues/${name}/tasks`;
    return {
      add: (tasks) => postBatch(`${path}/batch`, tasks.map(toJson)),
      pause: () => belfry.api.queue(name).send("POST", "/pause"),
      resume: () => belfry.api.queue(name).send("POST", "/resume"),
      addOne: (task) => post(path, toJson(task), (text) => text.includes('"state":"scheduled"')),
    };
  }

  async function queue(name, settings = {}) {
    const reply = await belfry.api.queue(name).configure({ target: { url }, ...settings });
    if (reply.status !== 201) throw new Error(reply.text);
    return into(name);
  }

  return {
    ...belfry,
    ...(await queue("bench")),
    addService: belfry.add,
    infra,
    redis,
    pids,
    queue,
    into,
    post,
    async stop() {
      const faults = belfry.output().match(/.*"level":"(error|fatal)".*/);
      redis.client.disconnect();
      await Promise.all([pool.destroy(), belfry.stop()]);
      await infra.stop();
      if (faults) throw new Error(`Belfry logged ${faults[0]}`);
    },
  };
}
