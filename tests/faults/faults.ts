import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { kafkaClient } from "@belfry/tests/kafka";
import { range, until } from "@belfry/tests/until";

/*
 * Each fault gets the rig, the load, and `victim(role)`. It returns when what it broke is back. A pause here is how
 * long the fault lasts. A repeat is excused only by what runs inside `load.interrupting`.
 */

const ROLES = ["poller", "worker", "api"];
const an = (role) => `${role === "api" ? "an" : "a"} ${role}`;
const during = (load, interrupts, fault) => (interrupts ? load.interrupting(fault) : fault());

const kill =
  (role) =>
  async ({ load, victim }) => {
    const service = victim(role);
    await during(load, role === "worker", () => service.process.stop("SIGKILL"));
    // The survivor must carry on alone, for longer than any lease or session lasts.
    await pause(role === "worker" ? 8000 : 3000);
    await load.flows();
    await service.start();
  };

/** Only the two moments excuse a repeat, so that the healthy worker has no excuse in between. */
const stall =
  (role) =>
  async ({ load, victim }) => {
    const { pid } = victim(role).process;
    const signal = (name) => () => process.kill(pid, name);
    await during(load, role === "worker", signal("SIGSTOP"));
    await pause(10_000);
    await during(load, role === "worker", signal("SIGCONT"));
  };

export async function restartInTurn(services, more = {}, options?) {
  for (const service of services) {
    await service.process.stop();
    await service.start(more, options);
  }
}

async function expectRedisAway({ ofRole }, { refusals }) {
  const sentAtMs = Date.now();
  const { api, process } = ofRole("api")[0];
  const reply = await api.queue("away").create({ target: { url: "http://127.0.0.1:1/" }, delay: "3650d" });
  refusals.slowest503Ms = Math.max(refusals.slowest503Ms, Date.now() - sentAtMs);
  assert.deepEqual(
    [reply.status, reply.headers["retry-after"], await process.probe("/readyz"), await process.probe("/healthz")],
    [503, "1", 503, 200],
  );
}

/** Deliveries must go on. */
const outage =
  (server, ms, wipes = false) =>
  async ({ rig, load }) => {
    const [node] = rig[server].nodes;
    await node.kill();
    await Promise.all([pause(ms), load.flows()]);
    if (wipes) node.wipe();
    await node.start();
  };

const skew =
  (ms) =>
  async ({ rig, load, victim }) => {
    const services = ROLES.map(victim);
    const nodeArgs = ["--import", new URL("./skewed-clock.js", import.meta.url).href];
    await restartInTurn(services, { BELFRY_TEST_SKEW_MS: String(ms) }, { nodeArgs });
    await rig.recovers();
    await load.flows();
    const { pollers, workers } = (await services[2].api.send("GET", "/v1/cluster")).body;
    assert.equal([...pollers, ...workers].filter(({ clockOffsetMs }) => Math.abs(clockOffsetMs - ms) < 1000).length, 2);
    assert.ok(load.target.maxClockErrorMs < 60_000, "webhook-timestamp must follow the store's clock");
    await restartInTurn(services);
  };

const freeze =
  (server) =>
  async ({ rig, load }) => {
    const { pid } = rig[server].nodes[0].child;
    process.kill(pid, "SIGSTOP");
    await Promise.all([pause(8000), load.flows()]);
    process.kill(pid, "SIGCONT");
  };

const LINK_FAULTS = { cut: "cut", "half open": "silence" };

const breakServerLink =
  (server, how) =>
  async ({ rig, load }) => {
    async function fault() {
      rig.proxies[server][how]();
      await Promise.all([pause(4000), server === "Redis" ? expectRedisAway(rig, load) : load.flows()]);
      rig.proxies[server].mend();
    }
    await (server === "Redis" ? load.withoutRedis(fault) : fault());
  };

/** It still reaches Kafka and etcd, and so keeps its share of the work. */
const breakServiceLink =
  (role, how) =>
  async ({ load, victim }) => {
    const { redisLink } = victim(role);
    await during(load, role === "worker", () => redisLink[how]());
    await Promise.all([pause(4000), load.flows()]);
    redisLink.mend();
  };

const linkFaults = Object.entries(LINK_FAULTS).flatMap(([broken, how]) => [
  ...ROLES.map((role) => [`${an(role)}'s link to Redis ${broken} for 4 s`, breakServiceLink(role, how)]),
  ...["Kafka", "etcd", "Redis"].map((server) => [
    `every link to ${server} ${broken} for 4 s`,
    breakServerLink(server, how),
  ]),
]);

/** By the rig that they need. */
export const FAULTS = {
  plain: {
    ...Object.fromEntries(ROLES.map((role) => [`kill -9 of ${an(role)}`, kill(role)])),
    ...Object.fromEntries(ROLES.map((role) => [`${an(role)} frozen for 10 s`, stall(role)])),
    "a rolling restart of every service": ({ rig }) => restartInTurn(rig.services),

    async "Redis killed, and restarted after 3 s"({ rig, load }) {
      await load.withoutRedis(async () => {
        await rig.redis.nodes[0].kill();
        await Promise.all([pause(3000), expectRedisAway(rig, load)]);
        await rig.redis.nodes[0].start();
      });
    },

    async "Redis frozen for 4 s"({ rig, load }) {
      const { pid } = rig.redis.nodes[0].child;
      await load.withoutRedis(async () => {
        process.kill(pid, "SIGSTOP");
        await pause(4000);
        process.kill(pid, "SIGCONT");
      });
    },

    async "Redis full"({ rig, load }) {
      const [node] = rig.redis.nodes;
      const fromMs = Date.now();
      await node.cli("config", "set", "maxmemory", 1);
      await until(() => load.refusals[507] > 0);
      // What is stored must drain meanwhile.
      const isOwed = ({ create, change, deliveries }) =>
        create?.status < 300 && change?.kind !== "cancel" && deliveries.length === 0;
      await until(() => !load.history.tasks.some(isOwed) && rig.output().includes("erased early"));
      await node.cli("config", "set", "maxmemory", 0);
      load.refusals.redisFullMs = Date.now() - fromMs;
    },

    "Kafka down for 30 s": outage("kafka", 30_000),
    "Kafka frozen for 8 s": freeze("kafka"),
    "Kafka wiped": outage("kafka", 0, true),

    async "garbage on the ready topic"({ rig }) {
      const producer = kafkaClient(rig.env.BELFRY_KAFKA_BROKERS).producer({
        createPartitioner:
          () =>
          ({ message }) =>
            message.partition,
      });
      const garbage = [
        null,
        "",
        randomBytes(100_000),
        "[".repeat(100_000),
        '[["q",0,[["\\u0000",1,2]]]]',
        '[["nobody",1,[["a","12345678",0]]]]',
      ];
      const complaints = () => rig.output().split("that are not refs").length;
      const before = complaints();
      await producer.connect();
      const messages = range(12).flatMap((partition) => garbage.map((value) => ({ partition, value })));
      await producer.send({ topic: `${rig.env.BELFRY_NAMESPACE}.ready`, messages });
      await producer.disconnect();
      await until(() => complaints() > before);
    },

    "etcd down for 10 s, and restarted": outage("etcd", 10_000),
    "etcd frozen for 8 s": freeze("etcd"),
    "etcd wiped": outage("etcd", 0, true),

    async "pollers and workers replaced while Kafka and etcd are down"({ rig, load }) {
      const servers = [rig.kafka.nodes[0], rig.etcd.nodes[0]];
      const [firsts, seconds] = [0, 1].map((n) => ["poller", "worker"].map((role) => rig.ofRole(role)[n]));
      await Promise.all(servers.map((server) => server.kill()));
      await restartInTurn(firsts);
      await Promise.all(seconds.map(({ process }) => process.stop()));
      await load.flows();
      for (const stopped of [...servers, ...seconds]) await stopped.start();
    },

    "clocks 5 minutes ahead": skew(300_000),
    "clocks 5 minutes behind": skew(-300_000),

    async "targets that hang, reset, drip or send gigabytes"({ load }) {
      load.target.hostile = true;
      await pause(5000);
      load.target.hostile = false;
    },
  },

  proxied: {
    ...Object.fromEntries(linkFaults),
    async "replies lost on every link, ten times"({ rig }) {
      for (const _ of range(10)) {
        for (const proxy of Object.values(rig.proxies)) proxy.loseReplies();
        await pause(700);
      }
    },
  },

  sentinel: {
    async "a Sentinel failover, after kill -9 of the primary"({ rig: { redis }, load }) {
      const old = await redis.primary();
      await load.withoutRedis(() => old.kill().then(() => until(() => redis.hasReplaced(old), 120_000)));
      await load.accepts();
      await old.start(redis.replicaOf(await until(async () => (await redis.primary()) !== old && redis.primary())));
      await until(redis.isWhole);
    },

    // It wakes believing that it is still the primary, with clients' writes waiting in its sockets.
    async "a Sentinel failover, with the primary frozen for 10 s"({ rig: { redis }, load }) {
      const old = await redis.primary();
      await load.interrupting(async () => {
        process.kill(old.child.pid, "SIGSTOP");
        await Promise.all([pause(10_000), load.withoutRedis(() => until(() => redis.hasReplaced(old), 120_000))]);
        process.kill(old.child.pid, "SIGCONT");
        await load.accepts();
      });
      await until(redis.isWhole, 120_000);
    },
  },

  cluster: {
    async "a Redis Cluster failover"({ rig: { redis }, load }) {
      const [old] = await redis.primaries();
      await load.withoutRedis(() => old.kill().then(() => until(() => redis.hasReplaced(old), 120_000)));
      await load.accepts();
      await old.start();
      await until(redis.isWhole);
    },

    async "a Redis Cluster reshard of 1,500 slots"({ rig: { redis } }) {
      const [from, to] = await redis.primaries();
      const ids = await Promise.all([from, to].map((node) => node.cli("cluster", "myid")));
      const move = ["--cluster-from", ids[0], "--cluster-to", ids[1], "--cluster-slots", 1500, "--cluster-yes"];
      await from.cli("--cluster", "reshard", `127.0.0.1:${from.port}`, ...move);
    },
  },

  "three brokers": {
    async "one of three Kafka brokers killed"({ rig, load, choose }) {
      const broker = choose(rig.kafka.nodes);
      await broker.kill();
      await pause(8000);
      await load.flows();
      await broker.start();
    },
  },
};

/** What the soak draws from: the faults of one Redis and one broker that replace none of the services. */
export const MIXABLE = Object.keys(FAULTS.plain).filter((name) => !/rolling|replaced|clocks|Redis full/.test(name));
