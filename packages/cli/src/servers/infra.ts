import { join } from "node:path";
import type { Child } from "./child.ts";
import { startEtcd } from "./etcd.ts";
import { startKafka } from "./kafka.ts";
import { provideKafkaJars } from "./kafka-jars.ts";
import { freePort } from "./ports.ts";
import { provide, type Toolbox } from "./programs.ts";
import { STORE_SERVERS, type StoreKind } from "./store-server.ts";

export interface Infra {
  env: { BELFRY_REDIS_URL: string; BELFRY_KAFKA_BROKERS: string; BELFRY_ETCD_ENDPOINTS: string };
  servers: Record<string, Child>;
  stop(): Promise<void>;
}

/** The store, etcd and Kafka on free loopback ports, with their data under `dir`. */
export async function startInfra(dir: string, tools: Toolbox, kind: StoreKind, config?: string[]): Promise<Infra> {
  const store = STORE_SERVERS[kind];
  // One at a time, because package managers hold locks.
  await provide(store.program, tools);
  await provide("etcd", tools);
  await provideKafkaJars(await provide("java", tools), tools);

  tools.say(`Starting ${store.title}, etcd and Kafka, with their data in ${dir}.`);
  const [redisPort, kafkaPort, etcdUrl] = [await freePort(), await freePort(), `http://127.0.0.1:${await freePort()}`];
  const [peerPort, controllerPort] = [await freePort(), await freePort()];
  const starting = [
    store.start({ dir: join(dir, store.name), port: redisPort, config }, tools),
    startEtcd({ dir: join(dir, "etcd"), url: etcdUrl, peerPort }, tools),
    startKafka({ dir: join(dir, "kafka"), port: kafkaPort, controllerPort }, tools),
  ] as const;
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starting.map(async (server) => (await server).stop()));
  };
  try {
    const [storeServer, etcd, Kafka] = await Promise.all(starting);
    const env = {
      BELFRY_REDIS_URL: `redis://127.0.0.1:${redisPort}`,
      BELFRY_KAFKA_BROKERS: `127.0.0.1:${kafkaPort}`,
      BELFRY_ETCD_ENDPOINTS: etcdUrl,
    };
    return { env, servers: { [store.title]: storeServer, etcd, Kafka }, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
