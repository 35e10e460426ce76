import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { EtcdSettings } from "@belfry/poller/ownership/etcd-session";
import { formatDuration } from "@belfry/shared/model";
import {
  type Address,
  type AllowList,
  type DeliveryProxy,
  parseAddress,
  parseAllowList,
  parseProxyUrl,
  parseRedisUrl,
  type RedisSettings,
  type RedisUrl,
  SetupError,
} from "@belfry/shared/platform";
import type { KafkaSettings } from "@belfry/shared/ready";
import { LEASE_MS, NO_KEY } from "@belfry/shared/store";
import type { StoreKind } from "../servers/store-server.ts";
import { Environment } from "./environment.ts";

type RedisAccess = Pick<RedisSettings, "tls" | "sentinelPassword">;

export interface Settings {
  listen?: Address;
  dataDir: string;
  /** The server that Belfry starts, where it is given none. */
  store: StoreKind;
  cacheDir: string;
  logLevel: string;
  namespace: string;
  partitions: number;
  redis?: RedisSettings;
  /** The part of `redis` that holds for any URL. */
  redisAccess: RedisAccess;
  /** A new store may be made on a Redis that would lose it. */
  redisIsDisposable: boolean;
  /** A server that must not still have the store when a new one is made. */
  formerRedisUrl?: RedisUrl;
  /** The `maxmemory` of the Redis that Belfry starts. */
  redisMemoryBytes?: number;
  kafka?: KafkaSettings;
  etcd?: EtcdSettings;
  adminKey?: string;
  insecureNoAuth: boolean;
  allowedHosts: string[];
  allowedTargets?: AllowList;
  proxy?: DeliveryProxy;
  workerConcurrency: number;
  workerWarmsUp: boolean;
  drainMs: number;
  leaseMs: number;
  keepAliveMs: number;
  testClock: boolean;
  secretsKeys?: string[];
  /** The value itself, since the store remembers it. */
  startPaused?: string;
  traces: boolean;
  /** For the client commands. */
  url: string;
  apiKey?: string;
  /** The database of an outbox. */
  relayFrom?: string;
  warnings: string[];
}

export const DEFAULT_LISTEN: Address = { host: "127.0.0.1", port: 8080 };

export function readSettings(values: NodeJS.ProcessEnv): Settings {
  const env = new Environment(values);
  const namespace =
    env.read(
      "BELFRY_NAMESPACE",
      "1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit",
      (text) => /^[A-Za-z0-9][\w.-]{0,63}$/.exec(text)?.[0],
    ) ?? "belfry";
  const redisAccess = {
    tls: env.tlsFiles("BELFRY_REDIS"),
    sentinelPassword: env.text("BELFRY_REDIS_SENTINEL_PASSWORD"),
  };
  return {
    listen: env.read("BELFRY_LISTEN", "host:port, like 127.0.0.1:8080", (text) =>
      parseAddress(/^\d+$/.test(text) ? `127.0.0.1:${text}` : text),
    ),
    dataDir: resolve(env.text("BELFRY_DATA_DIR") ?? ".belfry"),
    store: env.choice("BELFRY_STORE", ["memory", "disk"]) ?? "memory",
    cacheDir: resolve(
      env.text("BELFRY_CACHE_DIR") ?? join(values.XDG_CACHE_HOME || join(homedir(), ".cache"), "belfry"),
    ),
    logLevel: env.choice("BELFRY_LOG_LEVEL", ["debug", "info", "warn", "error", "silent"]) ?? "info",
    namespace,
    partitions: env.integer("BELFRY_PARTITIONS", 1, 1024) ?? 64,
    redis: readRedis(env, redisAccess),
    redisAccess,
    redisIsDisposable: env.flag("BELFRY_REDIS_DISPOSABLE"),
    formerRedisUrl: env.read("BELFRY_FORMER_REDIS_URL", REDIS_URL_FORMS, parseRedisUrl),
    redisMemoryBytes: env.read("BELFRY_REDIS_MEMORY", 'a size with its unit, like "512mb" or "4gb"', readSize),
    kafka: readKafka(env, namespace),
    etcd: readEtcd(env, namespace),
    adminKey: env.read(
      "BELFRY_ADMIN_KEY",
      "printable ASCII, since it travels in a header",
      (text) => /^[\x20-\x7e]+$/.exec(text)?.[0],
    ),
    insecureNoAuth: env.flag("BELFRY_INSECURE_NO_AUTH"),
    allowedHosts:
      env.list("BELFRY_ALLOWED_HOSTS")?.map((host) => (parseAddress(host, 80)?.host ?? host).toLowerCase()) ?? [],
    allowedTargets: readHosts(
      env,
      "BELFRY_ALLOWED_TARGETS",
      "api.example.com, *.internal:8080, 10.0.0.0/8 or topic:orders-*",
    ),
    proxy: readProxy(env),
    workerConcurrency: env.integer("BELFRY_WORKER_CONCURRENCY", 1, 65_536) ?? 8192,
    workerWarmsUp: !env.flag("BELFRY_SKIP_WARM_UP"),
    drainMs: env.duration("BELFRY_DRAIN_TIMEOUT", "0s", "24d") ?? 25_000,
    leaseMs: env.duration("BELFRY_ATTEMPT_LEASE", formatDuration(LEASE_MS), "10m") ?? LEASE_MS,
    keepAliveMs: env.duration("BELFRY_KEEP_ALIVE", "1s", "24h") ?? 72_000,
    testClock: env.flag("BELFRY_TEST_CLOCK"),
    secretsKeys: env.read(
      "BELFRY_SECRETS_KEY",
      "32 characters or more, or several such keys separated by commas",
      (text) => {
        const keys = text.split(",").map((key) => key.trim());
        return keys.every((key) => key.length >= 32 || key === NO_KEY) && keys.some((key) => key !== NO_KEY)
          ? keys
          : undefined;
      },
    ),
    startPaused: env.text("BELFRY_START_PAUSED")?.replace(/^(false|0|no|off)$/i, "") || undefined,
    traces: wantsTraces(env),
    url:
      env.read("BELFRY_URL", "an http or https URL", (text) =>
        /^https?:\/\//.test(text) ? URL.parse(text)?.href.replace(/\/$/, "") : undefined,
      ) ?? "http://127.0.0.1:8080",
    apiKey: env.text("BELFRY_API_KEY"),
    relayFrom: env.text("BELFRY_RELAY_FROM"),
    warnings: env.unknown(),
  };
}

function readSize(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([mgt])i?b?$/i.exec(text) ?? [];
  return Math.floor(Number(amount) * 1024 ** (2 + "mgt".indexOf(unit.toLowerCase()))) || undefined;
}

/** The SDK reads these again, with its other variables. */
function wantsTraces(env: Environment): boolean {
  const exporter = env.text("OTEL_TRACES_EXPORTER");
  const endpoint = env.text("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ?? env.text("OTEL_EXPORTER_OTLP_ENDPOINT");
  const isOff = env.text("OTEL_SDK_DISABLED")?.toLowerCase() === "true" || exporter === "none";
  return !isOff && (endpoint ?? exporter) !== undefined;
}

export const REDIS_URL_FORMS =
  "redis://host:port, rediss://host:port, redis+sentinel://host:port,host:port/master or redis+cluster://host:port,host:port";

function readRedis(env: Environment, { tls, sentinelPassword }: RedisAccess): RedisSettings | undefined {
  const url = env.read("BELFRY_REDIS_URL", REDIS_URL_FORMS, parseRedisUrl);
  const minReplicas = env.integer("BELFRY_REDIS_MIN_REPLICAS", 0, 16);
  if (tls && url && !url.tls)
    throw new SetupError("BELFRY_REDIS_TLS_* is set, but BELFRY_REDIS_URL does not begin with rediss.");
  return url && { url, tls, sentinelPassword, minReplicas: minReplicas ?? (url.topology === "single" ? undefined : 1) };
}

function readKafka(env: Environment, namespace: string): KafkaSettings | undefined {
  const brokers = env.addresses("BELFRY_KAFKA_BROKERS", 9092, /^(plaintext|kafka):\/\//i);
  const usesTls = env.flag("BELFRY_KAFKA_TLS");
  const mechanism = env.choice("BELFRY_KAFKA_SASL_MECHANISM", ["plain", "scram-sha-256", "scram-sha-512"]) ?? "plain";
  const credentials = env.credentials("BELFRY_KAFKA");
  const rest = {
    namespace,
    tls: env.tlsFiles("BELFRY_KAFKA") ?? (usesTls ? {} : undefined),
    sasl: credentials && { mechanism, ...credentials },
    readyPartitions: env.integer("BELFRY_KAFKA_PARTITIONS", 1, 1024) ?? 12,
    replicationFactor: env.integer("BELFRY_KAFKA_REPLICATION_FACTOR", 1, 16),
  };
  return brokers && { brokers, ...rest };
}

function readEtcd(env: Environment, namespace: string): EtcdSettings | undefined {
  const endpoints = env.addresses("BELFRY_ETCD_ENDPOINTS", 2379, /^https?:\/\//i);
  const usesTls = /https:/i.test(env.text("BELFRY_ETCD_ENDPOINTS") ?? "");
  const rest = {
    namespace,
    tls: env.tlsFiles("BELFRY_ETCD") ?? (usesTls ? {} : undefined),
    auth: env.credentials("BELFRY_ETCD"),
  };
  return endpoints && { endpoints, ...rest };
}

function readHosts(env: Environment, name: string, examples: string): AllowList | undefined {
  const entries = env.list(name);
  const list = entries && parseAllowList(entries);
  if (!list || !("unreadable" in list)) return list;
  throw new SetupError(`${name} has ${JSON.stringify(list.unreadable)}. Entries look like ${examples}.`);
}

function readProxy(env: Environment): DeliveryProxy | undefined {
  const proxy = env.read("BELFRY_DELIVERY_PROXY", "a URL like http://user:password@proxy:3128", parseProxyUrl);
  const bypass = readHosts(env, "BELFRY_DELIVERY_NO_PROXY", "example.com, .internal:8080 or 10.0.0.0/8");
  return proxy && { ...proxy, bypass };
}

export function required<Value>(value: Value | undefined, name: string, command: string): Value {
  if (value === undefined)
    throw new SetupError(`belfry ${command} needs ${name}. To run without servers of your own, use belfry standalone.`);
  return value;
}
