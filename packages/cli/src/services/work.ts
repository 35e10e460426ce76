import { soleOwnership } from "@belfry/poller/ownership/ownership";
import { runPoller } from "@belfry/poller/poller";
import { aborted, type Log, type TargetGuard, type Tracing } from "@belfry/shared/platform";
import { type Kafka, loadKafka, memoryReadyQueue, type Producer, type RefSource } from "@belfry/shared/ready";
import type { Store } from "@belfry/shared/store";
import type { Settings } from "../settings/settings.ts";
import { slotsWithinFileLimit } from "./file-limit.ts";

export type Role = "api" | "poller" | "worker" | "standalone";

export interface Parts {
  settings: Settings;
  store: Store;
  guard: TargetGuard;
  kafka?: Kafka;
  tracing?: Tracing;
  log: Log;
  signal: AbortSignal;
}

/** The work of a process besides answering HTTP. Libraries are imported by the roles that use them, to start quickly. */
interface Work {
  run(signal: AbortSignal): Promise<unknown>;
  isReady(): boolean;
}

async function newProducer(kafka: Kafka, createsTopics: boolean): Promise<Producer> {
  const producer = new (await loadKafka()).KafkaProducer(kafka, { createsTopics });
  // Early, so that the first task is not late. It reports a failure itself, and the next send tries again.
  producer.connect().catch(() => undefined);
  return producer;
}

async function worker(
  { settings, store, guard, kafka, tracing, log }: Parts,
  source: RefSource,
  isInCluster = false,
): Promise<Work> {
  const { runWorker } = await import("@belfry/worker/worker");
  const { namespace, drainMs, leaseMs, proxy } = settings;
  const concurrency = slotsWithinFileLimit(settings.workerConcurrency, log);
  return {
    isReady: source.isReady,
    async run(signal) {
      const producer = kafka && (await newProducer(kafka, true));
      await runWorker(
        { store, guard, proxy, tracing, source, producer, namespace, concurrency, drainMs, leaseMs, isInCluster, log },
        signal,
      );
      await producer?.close();
    },
  };
}

export const WORK: Record<Role, (parts: Parts) => Promise<Work>> = {
  api: async () => ({ run: aborted, isReady: () => true }),

  async poller({ settings, store, kafka, log }) {
    const { etcdOwnership } = await import("@belfry/poller/ownership/etcd");
    const { KafkaProbe, refPublisher } = await loadKafka();
    const ownership = etcdOwnership(settings.etcd as NonNullable<Settings["etcd"]>, store.keys.partitions, log);
    return {
      isReady: () => true,
      async run(signal) {
        const [producer, probe] = [await newProducer(kafka as Kafka, false), new KafkaProbe(kafka as Kafka)];
        await runPoller(
          {
            store,
            ownership,
            publish: refPublisher(producer, settings.namespace),
            reachReadyQueue: () => producer.connect(),
            askKafka: () => probe.ask(),
            deadLetterTopic: true,
            log,
          },
          signal,
        );
        probe.close();
        await producer.close();
      },
    };
  },

  async worker(parts) {
    const { settings, store, kafka, log } = parts;
    const { refConsumer } = await loadKafka();
    const { warmUp } = await import("@belfry/worker/worker");
    const { run, isReady } = await worker(parts, refConsumer(kafka as Kafka, settings.partitions, log), true);
    // Before the store is open, so that a worker which stood by can take over at once.
    const warm = settings.workerWarmsUp && warmUp(store.clock, parts.signal);
    return {
      isReady,
      async run(signal) {
        await warm;
        await run(signal);
      },
    };
  },

  async standalone(parts) {
    const { store, kafka, log } = parts;
    const ready = memoryReadyQueue();
    const { run, isReady } = await worker(parts, ready);
    const poller = {
      store,
      ownership: soleOwnership(store.keys.partitions),
      publish: ready.publish,
      reachReadyQueue: async () => undefined,
      deadLetterTopic: kafka !== undefined,
      log,
    };
    return { isReady, run: (signal) => Promise.all([run(signal), runPoller(poller, signal)]) };
  },
};
