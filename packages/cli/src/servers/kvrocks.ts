import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Child, launchServer } from "./child.ts";
import { provide, type Toolbox } from "./programs.ts";
import type { RedisOptions } from "./redis.ts";

/** The same as k8s/on-disk/kvrocks.conf, which gives the reason for each. */
export const KVROCKS_SETTINGS = [
  "rocksdb.write_options.sync yes",
  "workers 1",
  "rocksdb.block_cache_size 256",
  "rocksdb.partition_filters no",
  "rocksdb.cache_index_and_filter_blocks no",
  "rocksdb.write_buffer_size 64",
  "rocksdb.max_total_wal_size 128",
  "rocksdb.target_file_size_base 2",
  "rocksdb.max_bytes_for_level_base 33554432",
  "rocksdb.wal_ttl_seconds 0",
  "rocksdb.wal_size_limit_mb 0",
  "rocksdb.block_size 8192",
  "rocksdb.compression lz4",
  "rocksdb.compression_start_level 1",
  "rocksdb.max_subcompactions 1",
  "rocksdb.rate_limiter_auto_tuned no",
  "rocksdb.read_options.async_io no",
];

export async function startKvrocks({ dir, port, config = [] }: RedisOptions, tools: Toolbox): Promise<Child> {
  const command = await provide("kvrocks", tools);
  mkdirSync(dir, { recursive: true });
  const lines = ["bind 127.0.0.1", `port ${port}`, `dir ${JSON.stringify(dir)}`, "log-dir stdout", ...KVROCKS_SETTINGS];
  const file = join(dir, "kvrocks.conf");
  writeFileSync(file, `${[...lines, ...config].join("\n")}\n`);
  return launchServer(
    "Kvrocks",
    { command, args: ["--config", file], logFile: join(dir, "kvrocks.log") },
    /Ready to accept connections/,
    tools.signal,
  );
}
