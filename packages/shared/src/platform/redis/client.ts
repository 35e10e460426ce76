import { connect, isIP } from "node:net";
import { connect as connectWithTls } from "node:tls";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import type { TlsFiles } from "../address.ts";
import { followPrimary } from "./follow-primary.ts";
import { Sentinels } from "./sentinels.ts";
import type { RedisUrl } from "./url.ts";

export interface RedisSettings {
  url: RedisUrl;
  /** Absent, it is one while the server lists any. */
  minReplicas?: number;
  tls?: TlsFiles;
  sentinelPassword?: string;
}

/** Short enough that a request which needs two calls still fails within 5 s. */
export const COMMAND_TIMEOUT_MS = 2000;

const reconnectAfterMs = (tries: number): number => Math.min(25 * tries, 100);

/** ioredis sends no name in the handshake, and a server behind a shared address needs one. */
const named = (host: string | undefined): { servername?: string } => (host && !isIP(host) ? { servername: host } : {});

export function createClient({ url, tls, sentinelPassword }: RedisSettings): Redis | Cluster {
  const options = {
    username: url.username,
    password: url.password,
    tls: url.tls ? { ...tls } : undefined,
    protocol: 2,
    // A command runs when it is sent or never: none is queued while away, and none is sent again after a lost reply.
    autoResendUnfulfilledCommands: false,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    commandTimeout: COMMAND_TIMEOUT_MS,
    socketTimeout: COMMAND_TIMEOUT_MS + 500,
    connectTimeout: COMMAND_TIMEOUT_MS,
    maxLoadingRetryTime: 100,
    retryStrategy: reconnectAfterMs,
    reconnectOnError: (error) => error.message.startsWith("READONLY"),
  } satisfies RedisOptions;

  if (url.topology === "single") {
    const [address] = url.addresses;
    return new Redis({ ...options, ...address, db: url.db, tls: options.tls && { ...tls, ...named(address?.host) } });
  }
  if (url.topology === "sentinel") {
    const tlsFor = (host: string) => options.tls && { ...tls, ...named(host) };
    const sentinels = new Sentinels(url.masterName as string, url.addresses, (address) => ({
      ...options,
      ...address,
      username: undefined,
      password: sentinelPassword,
      tls: tlsFor(address.host),
      enableOfflineQueue: true,
    }));
    const Connector = followPrimary(sentinels, (address) =>
      url.tls ? connectWithTls({ ...address, ...tlsFor(address.host) }) : connect(address),
    );
    return new Redis({ ...options, db: url.db, Connector });
  }
  return new Cluster(url.addresses, {
    // The cluster client opens node connections lazily, by queueing its first command.
    redisOptions: { ...options, enableOfflineQueue: undefined, reconnectOnError: undefined } as RedisOptions,
    enableOfflineQueue: false,
    clusterRetryStrategy: reconnectAfterMs,
    slotsRefreshInterval: 5000,
    // Certificates name hosts, not the addresses that they resolve to.
    dnsLookup: (host, done) => done(null, host),
  }).on("+node", ({ options: ofNode }: Redis) => {
    ofNode.tls &&= { ...tls, ...named(ofNode.host) };
  });
}
