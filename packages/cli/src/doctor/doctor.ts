import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BelfryError, type Cluster } from "@belfry/client";
import { Session as EtcdSession, type EtcdSettings } from "@belfry/poller/ownership/etcd-session";
import { deadTopic, readyTopic } from "@belfry/shared/model";
import { createLog, formatAddress, messageOf, withDeadline } from "@belfry/shared/platform";
import { type KafkaSettings, loadKafka } from "@belfry/shared/ready";
import { clientOf, EXIT, type Session } from "../manage/action.ts";
import { printable, write } from "../manage/output.ts";
import { STORE_SERVERS } from "../servers/store-server.ts";
import { readSettings, type Settings } from "../settings/settings.ts";
import { clockFinding, type Finding, finding } from "./finding.ts";
import { checkRedis } from "./redis.ts";

function releaseFinding({ format, pollers, workers }: Cluster): Finding {
  const versions = [...new Set([...pollers, ...workers].map(({ version }) => version))].sort();
  const detail = `store format ${format}, under ${versions.join(" and ") || "no poller or worker"}`;
  const remedy = "Stop the older release's processes. After a migration they can do no work, and make tasks late.";
  return finding("release", versions.length <= 1, detail, remedy, "warning");
}

function rescueFinding({ workers }: Cluster): Finding {
  const rescued = workers.reduce((sum, { rescuedLastMinute = 0 }) => sum + rescuedLastMinute, 0);
  const remedy =
    "Workers are making up for Kafka, a poller or another worker. If this goes on, their logs say which has failed.";
  return finding("rescue", rescued === 0, `${rescued} tasks bypassed Kafka in the last minute`, remedy, "warning");
}

async function checkApi(settings: Settings): Promise<Finding[]> {
  const belfry = clientOf(settings, 0);
  try {
    if (!(await belfry.isReady()))
      return [
        finding(
          "api",
          false,
          "it runs, but is not ready",
          "It cannot reach Redis, Redis is short of replicas, or it stands by for `belfry upgrade`. Its log says which.",
        ),
      ];
    const cluster = await belfry.cluster();
    const { partitions, pollers, workers } = cluster;
    const unowned = partitions.filter(({ owner }) => owner === null).length;
    const [worst] = [...pollers, ...workers].sort((a, b) => Math.abs(b.clockOffsetMs) - Math.abs(a.clockOffsetMs));
    return [
      finding("api", true, `ready at ${settings.url}`, ""),
      finding(
        "pollers",
        pollers.length > 0 && unowned === 0,
        `${pollers.length}, and ${unowned} partitions with no owner`,
        pollers.length === 0
          ? "Start `belfry poller`. Until then no schedule creates a task, and no interrupted attempt repeats."
          : "A poller takes partitions only while it reaches both etcd and Kafka. Its log says which is away.",
      ),
      finding("workers", workers.length > 0, String(workers.length), "Start `belfry worker`."),
      rescueFinding(cluster),
      releaseFinding(cluster),
      ...(worst ? [clockFinding(`clock of ${worst.host}`, worst.clockOffsetMs)] : []),
    ];
  } catch (error) {
    if (error instanceof BelfryError && error.status < 500)
      return [
        finding(
          "pollers and workers",
          false,
          "the key may not see them",
          "Put the admin key in BELFRY_API_KEY.",
          "skipped",
        ),
      ];
    return [finding("api", false, messageOf(error), "Start it, or correct BELFRY_URL.")];
  }
}

async function checkKafka(kafka: KafkaSettings): Promise<Finding[]> {
  try {
    const { KafkaCluster } = await loadKafka();
    const { brokers, topics } = await withDeadline(
      new KafkaCluster(kafka, createLog("doctor", "silent")).describe(),
      8000,
    );
    return [readyTopic(kafka.namespace), deadTopic(kafka.namespace)].flatMap((name) => {
      const topic = topics.find((one) => one.name === name);
      if (!topic)
        return finding(
          name,
          false,
          "it does not exist",
          "Start a poller or a worker, which creates it, or create it yourself.",
        );
      return [
        finding(
          name,
          topic.leaderless === 0,
          `${topic.partitions} partitions, ${topic.leaderless} with no leader`,
          "Bring back the brokers that hold them.",
        ),
        finding(
          `${name} copies`,
          topic.replicas >= Math.min(brokers, 3),
          `${topic.replicas}, of a possible ${brokers}`,
          "Reassign it to three brokers, so that one can fail.",
          "warning",
        ),
        finding(
          `${name} compression`,
          /^(producer|gzip|uncompressed)$/.test(topic.compression),
          topic.compression,
          "Workers cannot read that. Set its compression.type to producer.",
        ),
      ];
    });
  } catch (error) {
    return [
      finding(
        "Kafka",
        false,
        messageOf(error),
        "Start it, or correct BELFRY_KAFKA_BROKERS and its TLS and SASL settings.",
      ),
    ];
  }
}

function checkEtcd(etcd: EtcdSettings): Promise<Finding[]> {
  return Promise.all(
    etcd.endpoints.map(async (endpoint, turn) => {
      const session = new EtcdSession(etcd, turn, "", () => undefined);
      const error = await withDeadline(session.list(), 3000).then(
        () => undefined,
        (cause) => session.explain(cause),
      );
      session.close();
      return finding(
        `etcd at ${formatAddress(endpoint)}`,
        !error,
        error ? messageOf(error) : "it answers",
        "Start it, or correct BELFRY_ETCD_ENDPOINTS and its TLS and password.",
      );
    }),
  );
}

/** With no servers set, those that Belfry has started in the data directory. */
function withLocalServers(settings: Settings): Settings {
  const read = (file: string): string =>
    existsSync(join(settings.dataDir, file)) ? readFileSync(join(settings.dataDir, file), "utf8") : "";
  const running = Object.values(STORE_SERVERS).find(({ name }) => read(`${name}/${name}.pid`))?.name;
  const port = running && /^port (\d+)/m.exec(read(`${running}/${running}.conf`))?.[1];
  if (settings.redis || !port) return settings;
  const infra = Object.fromEntries(
    read("infra.env")
      .split("\n")
      .map((line) => line.split("=")),
  );
  const { redis, kafka, etcd } = readSettings({
    BELFRY_NAMESPACE: settings.namespace,
    BELFRY_REDIS_URL: `redis://127.0.0.1:${port}`,
    ...infra,
  });
  return { ...settings, redis, kafka: kafka ?? settings.kafka, etcd };
}

export async function doctor({ settings: given, out }: Session): Promise<number> {
  const settings = withLocalServers(given);
  const unset = (server: string, name: string): Finding[] => [
    { check: server, result: "skipped", detail: `${name} is not set` },
  ];
  const found = await Promise.all([
    settings.warnings.map((warning) => finding("settings", false, warning, "Correct it, or unset it.", "warning")),
    checkApi(settings),
    settings.redis ? checkRedis(settings.redis, settings) : unset("Redis", "BELFRY_REDIS_URL"),
    settings.kafka ? checkKafka(settings.kafka) : unset("Kafka", "BELFRY_KAFKA_BROKERS"),
    settings.etcd ? checkEtcd(settings.etcd) : unset("etcd", "BELFRY_ETCD_ENDPOINTS"),
  ]).then((all) => all.flat());
  if (out.asJson) await out.many(found, []);
  else
    for (const { check, result, detail, remedy } of found)
      await write(`${result.padEnd(8)} ${printable(`${check}: ${detail}`)}\n${remedy ? `         ${remedy}\n` : ""}`);
  return found.some(({ result }) => result === "problem") ? EXIT.failed : EXIT.ok;
}
