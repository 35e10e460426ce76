import type { Address, TlsFiles } from "@belfry/shared/platform";

export interface KafkaSettings {
  brokers: Address[];
  namespace: string;
  tls?: TlsFiles;
  sasl?: { mechanism: "plain" | "scram-sha-256" | "scram-sha-512"; username: string; password: string };
  /** These two apply when Belfry creates its topics. */
  readyPartitions: number;
  replicationFactor?: number;
}

export interface KafkaRecord {
  key?: string;
  value: Buffer | string;
  headers?: Record<string, string>;
  partition?: number;
}
