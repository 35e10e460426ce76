import { once } from "node:events";
import { connect } from "node:tls";
import { type Address, formatAddress, messageOf, type TlsFiles } from "@belfry/shared/platform";
import { FORMAT } from "@belfry/shared/store";
import etcd3, { type Etcd3, type Lease } from "etcd3";
import type { Assignment } from "./ownership.ts";
import { planOwners } from "./plan.ts";

export interface EtcdSettings {
  endpoints: Address[];
  namespace: string;
  tls?: TlsFiles;
  auth?: { username: string; password: string };
}

const LEASE_TTL_S = 2;
export const CALL_DEADLINE_MS = 1000;

/** One poller's connection to one etcd endpoint. */
export class Session {
  readonly #client: Etcd3;
  readonly #endpoint: Address;
  readonly #tls: TlsFiles | undefined;
  readonly #prefix: string;
  readonly #pollerId: string;
  readonly #onChange: () => void;
  /** Answers the function that ends the watch. */
  #watching: Promise<(() => void) | undefined> | undefined;

  constructor({ endpoints, namespace, tls, auth }: EtcdSettings, turn: number, pollerId: string, onChange: () => void) {
    // One endpoint a session, the next after a failure. Given all, the client would keep visiting a dead one.
    this.#endpoint = endpoints[turn % endpoints.length] as Address;
    this.#tls = tls;
    this.#prefix = `/${namespace}/`;
    this.#pollerId = pollerId;
    this.#onChange = onChange;
    this.#client = new etcd3.Etcd3({
      hosts: `${tls ? "https" : "http"}://${formatAddress(this.#endpoint)}`,
      credentials: tls && { rootCertificate: tls.ca as Buffer, privateKey: tls.key, certChain: tls.cert },
      auth,
      grpcOptions: {
        // Otherwise gRPC hands a new client the old one's socket, even a silent one.
        "grpc.use_local_subchannel_pool": 1,
        // An `https_proxy` is meant for the world outside.
        "grpc.enable_http_proxy": 0,
      },
      defaultCallOptions: ({ isStream }) => (isStream ? {} : { deadline: Date.now() + CALL_DEADLINE_MS }),
    });
  }

  /** Answers a live lease: this one, or a new one if it has expired. */
  async renew(leaseId: string | undefined): Promise<string> {
    const { leaseClient } = this.#client;
    if (leaseId) {
      const stream = await leaseClient.leaseKeepAlive();
      const { TTL } = await new Promise<Awaited<ReturnType<Lease["keepaliveOnce"]>>>((resolve, reject) => {
        stream.on("data", resolve).on("error", reject).write({ ID: leaseId });
      }).finally(() => stream.end());
      if (Number(TTL) > 0) return leaseId;
    }
    return (await leaseClient.leaseGrant({ TTL: LEASE_TTL_S })).ID;
  }

  list(): Promise<Record<string, string>> {
    return this.#client.getAll().prefix(this.#prefix).strings();
  }

  async rebalance(leaseId: string, partitions: number[]): Promise<Assignment> {
    const client = this.#client;
    const me = this.#pollerId;
    // Each format has its own keys, or a poller that a migration has shut out would own what it cannot serve.
    const root = `${this.#prefix}format-${FORMAT}/`;
    const keyOf = (partition: number): string => `${root}partitions/${partition}`;
    const stored = await this.list();
    this.#watch();

    const pollers = Object.entries(stored).flatMap(([key, id]) => (key.startsWith(`${root}pollers/`) ? [id] : []));
    if (!pollers.includes(me)) {
      await client.put(`${root}pollers/${me}`).value(me).lease(leaseId);
      pollers.push(me);
    }
    const owners = partitions.map((partition) => stored[keyOf(partition)]);
    const planned = planOwners(pollers, owners);
    await Promise.all(
      partitions.map(async (partition) => {
        const key = keyOf(partition);
        if (owners[partition] === me && planned[partition] !== me) {
          await client.if(key, "Value", "==", me).then(client.delete().key(key)).commit();
          owners[partition] = undefined;
        } else if (owners[partition] === undefined && planned[partition] === me) {
          // If this was resent and so seems to fail, the next listing shows the truth.
          const put = client.put(key).value(me).lease(leaseId);
          if ((await client.if(key, "Create", "==", 0).then(put).commit()).succeeded) owners[partition] = me;
        }
      }),
    );
    return {
      owned: partitions.filter((partition) => owners[partition] === me),
      polled: partitions.filter((partition) => (owners[partition] ?? me) === me),
    };
  }

  async revoke(leaseId: string): Promise<void> {
    await this.#client.leaseClient.leaseRevoke({ ID: leaseId });
  }

  /** gRPC does not say why a TLS connection failed, so this tries one of its own. */
  async explain(error: unknown): Promise<unknown> {
    if (!this.#tls || !messageOf(error).includes("No connection established")) return error;
    const socket = connect({ ...this.#endpoint, ...this.#tls }).on("error", () => undefined);
    const connected = once(socket, "secureConnect", { signal: AbortSignal.timeout(CALL_DEADLINE_MS) });
    return connected
      .then(
        () => error,
        (cause) => (cause.name === "AbortError" ? error : cause),
      )
      .finally(() => socket.destroy());
  }

  close(): void {
    void this.#watching?.then((cancel) => cancel?.());
    this.#client.close();
  }

  /**
   * Only a hint, which makes a handover quick: a watch can skip events, and every turn lists again. It is a bare stream
   * because the library's watcher goes on reconnecting after its client is closed.
   */
  #watch(): void {
    const ended = (): void => {
      this.#watching = undefined;
    };
    this.#watching ??= this.#client.watchClient.watch().then(
      (stream) => {
        const { start, end } = etcd3.Range.prefix(this.#prefix);
        stream.on("data", this.#onChange).on("error", ended).on("end", ended);
        stream.write({ create_request: { key: start, range_end: end } });
        return () => stream.cancel();
      },
      () => void ended(),
    );
  }
}
