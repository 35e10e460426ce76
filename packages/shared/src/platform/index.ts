// What any of the processes stands on: the Redis connection, the guard on targets, logs, metrics and waiting.

export { type Address, formatAddress, isLoopback, parseAddress, type TlsFiles } from "./address.ts";
export { coalesce } from "./coalesce.ts";
export { messageOf, SetupError } from "./errors.ts";
export { chunks, groupBy } from "./group.ts";
export { createLog, type Log } from "./log.ts";
export { exportProcess } from "./metrics/process.ts";
export { counter, gauge, histogram, type Reading, registry, renderReadings } from "./metrics/registry.ts";
export { Outage } from "./outage.ts";
export { matchesPattern } from "./pattern.ts";
export { randomText } from "./random.ts";
export { createClient, type RedisSettings } from "./redis/client.ts";
export { RedisConnection } from "./redis/connection.ts";
export { DiskFull, StoreFull, StoreUnavailable } from "./redis/errors.ts";
export {
  countReplicas,
  isKvrocks,
  readInfo,
  replicasWanted,
  type ServerInfo,
  type Usage,
  usageOf,
} from "./redis/info.ts";
export type { Argument, Code, Effect, Program } from "./redis/program.ts";
export { subscribe } from "./redis/subscribe.ts";
export { parseRedisUrl, type RedisUrl } from "./redis/url.ts";
export { inSlice } from "./slice.ts";
export { type AllowList, parseAllowList } from "./targets/allow-list.ts";
export { addressOf, ForbiddenTarget, TargetGuard } from "./targets/guard.ts";
export { bypasses, type DeliveryProxy, parseProxyUrl } from "./targets/proxy.ts";
export { startTracing, type Tracing } from "./tracing.ts";
export { VERSION } from "./version.ts";
export { Alarm, aborted, DeadlineError, sleep, withDeadline } from "./wait.ts";
