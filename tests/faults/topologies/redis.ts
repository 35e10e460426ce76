import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { provide } from "@belfry/cli/servers/programs";
import { STORE_SERVERS } from "@belfry/cli/servers/store-server";
import { countReplicas, readInfo } from "@belfry/shared/platform";
import { STORE, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { addresses, restartable } from "./server.ts";

const PASSWORD = "redis-password";

/** How a set of Redis servers is reached: with a password, and with TLS where `tls` has the files. */
async function redisAccess(tls) {
  const program = await provide("redis-server", tools);
  const tlsArgs = tls ? ["--tls", "--cacert", tls.ca, "--cert", tls.cert, "--key", tls.key] : [];
  const tlsLines = tls && [
    `tls-ca-cert-file ${tls.ca}`,
    `tls-cert-file ${tls.cert}`,
    `tls-key-file ${tls.key}`,
    "tls-replication yes",
    "tls-cluster yes",
  ];
  return {
    program,
    scheme: tls ? "rediss" : "redis",
    lines: (port) => [
      `requirepass ${PASSWORD}`,
      ...(tls ? ["port 0", `tls-port ${port}`, ...tlsLines] : [`port ${port}`]),
    ],
    async cli(port, ...args) {
      const all = ["-p", port, "-a", PASSWORD, "--no-auth-warning", ...tlsArgs, ...args].map(String);
      return (
        await promisify(execFile)(join(dirname(program), "redis-cli"), all, { timeout: 120_000, maxBuffer: 2 ** 26 })
      ).stdout.trim();
    },
  };
}

async function redisNode(root, access, config = [], kind = "memory") {
  const port = await freePort();
  const dir = join(root, `redis-${port}`);
  const lines = [
    ...access.lines(port),
    `masterauth ${PASSWORD}`,
    ...(kind === "disk" ? [] : ["repl-diskless-sync-delay 0"]),
  ];
  const node = await restartable(dir, port, (more = config) =>
    STORE_SERVERS[kind].start({ dir, port, config: [...lines, ...more] }, tools),
  );
  return Object.assign(node, { cli: (...args) => access.cli(port, ...args) });
}

const hasReplicas = async (node, count) => countReplicas(readInfo(await node.cli("info", "replication"))) === count;

/** How many of the nodes are primaries whose writes a replica confirms. */
async function countWritable(nodes) {
  const infos = await Promise.all(nodes.map((node) => node.cli("info", "replication")));
  return infos.filter((info) => info.includes("role:master") && countReplicas(readInfo(info)) > 0).length;
}

export async function singleRedis(root, { tls, kind = STORE } = {}) {
  const access = await redisAccess(tls);
  const node = await redisNode(root, access, [], kind);
  const urlAt = (port) => `${access.scheme}://:${PASSWORD}@127.0.0.1:${port}`;
  return { nodes: [node], urlAt, env: { BELFRY_REDIS_URL: urlAt(node.port) } };
}

/** With replicas, durability comes from them, and not from an fsync for every write. */
const REPLICATED = ["appendfsync everysec"];

const REPLICATED_ON_DISK = /^```conf\n(.*use-rsid-psync.*?)\n```/ms
  .exec(readFileSync(new URL("../../../docs/guides/disk.md", import.meta.url), "utf8").split("## Replicas")[1])[1]
  .split("\n");

/** A primary, two replicas and three sentinels. */
export async function sentinelRedis(root, { tls, kind = "memory" } = {}) {
  const access = await redisAccess(tls);
  const config = kind === "disk" ? REPLICATED_ON_DISK : REPLICATED;
  const replicaOf = ({ port }) => [...config, `replicaof 127.0.0.1 ${port}`];
  const first = await redisNode(root, access, config, kind);
  const data = [
    first,
    await redisNode(root, access, replicaOf(first), kind),
    await redisNode(root, access, replicaOf(first), kind),
  ];
  await until(() => hasReplicas(first, 2));
  const sentinels = [];
  for (const _ of range(3)) {
    const port = await freePort();
    const dir = join(root, `sentinel-${port}`);
    const watching = [
      `monitor main 127.0.0.1 ${first.port} 2`,
      `auth-pass main ${PASSWORD}`,
      "down-after-milliseconds main 2000",
      "failover-timeout main 5000",
    ];
    mkdirSync(dir);
    writeFileSync(
      join(dir, "sentinel.conf"),
      ["bind 127.0.0.1", ...access.lines(port), ...watching.map((line) => `sentinel ${line}`), ""].join("\n"),
    );
    const options = {
      command: access.program,
      args: ["sentinel.conf", "--sentinel"],
      cwd: dir,
      logFile: join(dir, "sentinel.log"),
    };
    sentinels.push(await restartable(dir, port, () => launchServer("Sentinel", options, /\+monitor/)));
  }
  const ask = (sentinel, ...args) => access.cli(sentinel.port, "sentinel", ...args, "main");
  for (const sentinel of sentinels)
    await until(async () => /num-slaves\n2\nnum-other-sentinels\n2/.test(await ask(sentinel, "master")));

  async function primary() {
    const port = Number((await ask(sentinels[0], "get-master-addr-by-name")).split("\n")[1]);
    return data.find((node) => node.port === port);
  }
  return {
    nodes: [...data, ...sentinels],
    data,
    sentinels,
    failOver: () => ask(sentinels[0], "failover"),
    primary,
    replicaOf,
    hasReplaced: async (old) => (await countWritable(data.filter((node) => node !== old))) === 1,
    isWhole: async () => hasReplicas(await primary(), 2),
    env: {
      BELFRY_REDIS_URL: `${access.scheme}+sentinel://:${PASSWORD}@${addresses(sentinels)}/main`,
      BELFRY_REDIS_SENTINEL_PASSWORD: PASSWORD,
    },
  };
}

/** Primaries with no replicas. One that is added has no slots until `rebalance`. */
export async function growingRedis(root, count: number, config: string[]) {
  const [access, nodes] = [await redisAccess(undefined), []];
  const knowsAll = async (node) =>
    new RegExp(`cluster_state:ok[^]*cluster_known_nodes:${nodes.length}\\b`).test(await node.cli("cluster", "info"));
  async function add(slots = []) {
    const busPort = await freePort();
    const inCluster = ["cluster-enabled yes", `cluster-port ${busPort}`, "cluster-announce-ip 127.0.0.1"];
    const node = await redisNode(root, access, [...config, ...inCluster]);
    if (slots.length > 0) await node.cli("cluster", "addslotsrange", ...slots);
    await node.cli("cluster", "set-config-epoch", nodes.length + 1);
    await nodes[0]?.cli("cluster", "meet", "127.0.0.1", node.port, busPort);
    nodes.push(node);
  }
  const agree = () => until(async () => !(await Promise.all(nodes.map(knowsAll))).includes(false));
  const firstSlotOf = (n) => Math.floor((16_384 * n) / count);
  for (const n of range(count)) await add([firstSlotOf(n), firstSlotOf(n + 1) - 1]);
  await agree();
  return {
    nodes,
    add: () => add().then(agree),
    rebalance: () => nodes[0].cli("--cluster", "rebalance", addresses([nodes[0]]), "--cluster-use-empty-masters"),
    env: { BELFRY_REDIS_URL: `redis+cluster://:${PASSWORD}@${addresses(nodes)}`, BELFRY_REDIS_MIN_REPLICAS: "0" },
  };
}

/** Three primaries with two replicas each. */
export async function clusterRedis(root, { tls } = {}) {
  const access = await redisAccess(tls);
  const nodes = [];
  for (const _ of range(9)) {
    nodes.push(
      await redisNode(root, access, [
        ...REPLICATED,
        "cluster-enabled yes",
        `cluster-port ${await freePort()}`,
        "cluster-node-timeout 2000",
        // Or a primary whose replicas a test has killed would be given another's.
        "cluster-allow-replica-migration no",
      ]),
    );
  }
  await nodes[0].cli("--cluster", "create", ...addresses(nodes).split(","), "--cluster-replicas", 2, "--cluster-yes");

  async function primaries() {
    const roles = await Promise.all(nodes.map((node) => node.cli("role").catch(() => "")));
    return nodes.filter((_, index) => roles[index].startsWith("master"));
  }
  async function isWhole() {
    const found = await primaries();
    const checks = [
      ...found.map((node) => hasReplicas(node, 2)),
      ...nodes.map(async (node) => (await node.cli("cluster", "nodes")).match(/\bslave /g)?.length === 6),
    ];
    return found.length === 3 && !(await Promise.all(checks)).includes(false);
  }
  await until(isWhole);
  return {
    nodes,
    primaries,
    hasReplaced: async (old) => (await countWritable(nodes.filter((node) => node !== old))) === 3,
    isWhole,
    env: { BELFRY_REDIS_URL: `${access.scheme}+cluster://:${PASSWORD}@${addresses(nodes.slice(0, 3))}` },
  };
}
