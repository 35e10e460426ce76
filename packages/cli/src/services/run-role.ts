import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import type { ApiOptions } from "@belfry/api/api";
import {
  aborted,
  exportProcess,
  formatAddress,
  isLoopback,
  type Log,
  SetupError,
  startTracing,
  TargetGuard,
} from "@belfry/shared/platform";
import { loadKafka } from "@belfry/shared/ready";
import { checkStore, connectStore, followStore, storeIsReady } from "@belfry/shared/store";
import { DEFAULT_LISTEN, required, type Settings } from "../settings/settings.ts";
import { checkFirstStart } from "./first-start.ts";
import { type Signals, serveHealth } from "./health.ts";
import { explainListenError } from "./listen-error.ts";
import { type Parts, type Role, WORK } from "./work.ts";

export function refuseOpenApi({ listen = DEFAULT_LISTEN, adminKey, insecureNoAuth }: Settings): void {
  if (adminKey || insecureNoAuth || isLoopback(listen.host)) return;
  throw new SetupError(`BELFRY_LISTEN is ${formatAddress(listen)}, beyond loopback, and so needs BELFRY_ADMIN_KEY.`);
}

export function refuseTestClock({ testClock }: Settings): void {
  if (testClock) throw new SetupError("BELFRY_TEST_CLOCK works only with `belfry standalone`.");
}

/** Runs one role until `asked` aborts. */
export async function runRole(role: Role, settings: Settings, log: Log, asked: AbortSignal): Promise<void> {
  // V8 would double its young generation now and then, over hours. At its full size at once, memory is level from the
  // first load on, and fewer objects are copied.
  setFlagsFromString("--semi-space-growth-factor=64");
  const servesApi = role === "api" || role === "standalone";
  if (role !== "standalone") refuseTestClock(settings);
  const redis = required(settings.redis, "BELFRY_REDIS_URL", role);
  if (servesApi) refuseOpenApi(settings);
  else required(settings.kafka, "BELFRY_KAFKA_BROKERS", role);
  if (role === "poller") required(settings.etcd, "BELFRY_ETCD_ENDPOINTS", role);

  const kafka =
    settings.kafka && role !== "api" ? new (await loadKafka()).KafkaCluster(settings.kafka, log) : undefined;
  const store = connectStore({ ...settings, redis }, log);
  const guard = new TargetGuard({
    namespace: settings.namespace,
    allowed: settings.allowedTargets,
    hasKafka: settings.kafka !== undefined,
    ownServers: () => [
      ...store.redis.addresses(),
      ...(kafka?.addresses ?? settings.kafka?.brokers ?? []),
      ...(settings.etcd?.endpoints ?? []),
    ],
  });
  const refused = AbortSignal.any([store.lockedOut.signal, store.leftBehind.signal]);
  const signal = AbortSignal.any([asked, refused]);
  const tracing = settings.traces && role !== "poller" ? await startTracing(`belfry-${role}`, log) : undefined;
  const stopped = new AbortController();
  let front: Front | undefined;
  try {
    const work = await WORK[role]({ settings, store, guard, kafka, tracing, log, signal });
    let isOpen = false;
    const isReady = async (): Promise<boolean> => isOpen && !signal.aborted && work.isReady() && storeIsReady(store);
    const signals = { isReady, scrape: exportProcess(store.clock) };
    // An api by itself is part of a cluster, whose workers have Kafka even if it has not been told.
    const deadLetterTopic = role === "api" || kafka !== undefined;
    // Listening comes first, so that a process which waits for Redis is seen to be alive.
    front = await (servesApi
      ? listenAsApi({ settings, store, guard, tracing, log, deadLetterTopic }, () => isOpen, signals)
      : listenForProbes(settings, signals));
    isOpen = await checkStore(store, log, signal, {
      startPaused: settings.startPaused,
      beforeFirstStart: () => checkFirstStart(store, settings, log),
    });
    if (!isOpen) return;

    if (settings.testClock)
      log.warn("BELFRY_TEST_CLOCK is set: this store's clock can be advanced, so keep real tasks out of it.");
    void followStore(store, log, stopped.signal);
    log.info(
      `belfry ${role} is listening on http://${formatAddress({ host: (settings.listen ?? DEFAULT_LISTEN).host, port: front.port })}`,
    );
    // An api stops taking requests at once. Probes answer until the work has drained.
    const drained = Promise.all([work.run(signal), servesApi && aborted(signal).then(front.close)]);
    // Nothing could be recorded in a store that has changed its format, so there is nothing to wait for.
    await Promise.race([drained, aborted(store.leftBehind.signal)]);
    refused.throwIfAborted();
  } finally {
    await front?.close();
    await tracing?.stop();
    stopped.abort();
    store.redis.close();
  }
}

interface Front {
  port: number;
  close(): Promise<void>;
}

async function listenAsApi(
  { settings, ...context }: Omit<Parts, "signal"> & { deadLetterTopic: boolean },
  isOpen: () => boolean,
  signals: Signals,
): Promise<Front> {
  const { startApi } = await import("@belfry/api/api");
  const { listen = DEFAULT_LISTEN, adminKey, allowedHosts, keepAliveMs } = settings;
  const { guard, store } = context;
  let sender: Promise<ApiOptions["sendTest"]> | undefined;
  // Few apis ever send one, so the worker's code is loaded only then.
  const sendTest: ApiOptions["sendTest"] = async (test) => {
    sender ??= import("@belfry/worker/worker").then(({ testSender }) =>
      testSender({ guard, namespace: settings.namespace, proxy: settings.proxy }, store.clock),
    );
    return (await sender)(test);
  };
  return startApi({ ...context, sendTest, listen, adminKey, allowedHosts, keepAliveMs, isOpen, ...signals }).catch(
    (error) => explainListenError(error, listen),
  );
}

async function listenForProbes(settings: Settings, signals: Signals): Promise<Front> {
  const server = await serveHealth(settings.listen ?? { ...DEFAULT_LISTEN, port: 0 }, signals);
  return { port: (server.address() as AddressInfo).port, close: async () => server.close().closeAllConnections() };
}
