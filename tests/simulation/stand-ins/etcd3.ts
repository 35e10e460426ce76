// As much of etcd and its client as a poller uses.
import { EventEmitter } from "node:events";
import { callInto } from "../world/process.ts";
import { pause, world } from "../world/world.ts";

export class EtcdServer {
  /** Counts the faults that make it so. */
  away = 0;
  keys = new Map<string, { value: string; lease: string }>();
  leases = new Map<string, { ttlMs: number; expiry }>();
  watchers = new Set<() => void>();
  #lastLease = 0;

  grant(ttlMs: number): string {
    const id = String(++this.#lastLease);
    this.leases.set(id, { ttlMs, expiry: undefined });
    this.renew(id);
    return id;
  }

  renew(id: string): boolean {
    const lease = this.leases.get(id);
    clearTimeout(lease?.expiry);
    if (lease) lease.expiry = world.outside.after(lease.ttlMs, () => this.revoke(id));
    return lease !== undefined;
  }

  revoke(id: string): void {
    this.leases.delete(id);
    for (const [key, { lease }] of this.keys) if (lease === id) this.write(key);
  }

  write(key: string, entry?): void {
    if (entry && !this.leases.has(entry.lease)) throw new Error("etcdserver: requested lease not found");
    if (entry) this.keys.set(key, entry);
    else this.keys.delete(key);
    if (this.away === 0) for (const tell of this.watchers) tell();
  }
}

/** While it is away, a call may yet be carried out. */
const call = (work) =>
  callInto(world.outside, async () => {
    if (world.etcd.away === 0) return work(world.etcd);
    if (world.random.chance(0.3)) work(world.etcd);
    await pause(world.random.pick([1, 1500]));
    throw new Error("14 UNAVAILABLE");
  });

/** It can be awaited, or be part of a transaction. */
// biome-ignore lint/suspicious/noThenProperty: the library's operations have one.
const operation = (apply) => ({ apply, then: (resolve, reject) => call(apply).then(resolve, reject) });

class Etcd3 {
  leaseClient = {
    leaseGrant: ({ TTL }) => call((etcd) => ({ ID: etcd.grant(1000 * TTL) })),
    leaseRevoke: ({ ID }) => call((etcd) => etcd.revoke(ID)),
    async leaseKeepAlive() {
      const stream = new EventEmitter();
      const write = ({ ID }) =>
        call((etcd) => etcd.renew(ID)).then(
          (isAlive) => stream.emit("data", { TTL: Number(isAlive) }),
          (error) => stream.emit("error", error),
        );
      return Object.assign(stream, { write, end() {} });
    },
  };

  watchClient = {
    async watch() {
      const [stream, owner] = [new EventEmitter(), world.current];
      const tell = () => owner.soon(() => stream.emit("data"));
      const { watchers } = world.etcd;
      return Object.assign(stream, { write: () => watchers.add(tell), cancel: () => watchers.delete(tell) });
    },
  };

  getAll = () => ({
    prefix: () => ({
      strings: () => call(({ keys }) => Object.fromEntries([...keys].map(([key, { value }]) => [key, value]))),
    }),
  });

  put = (key) => ({ value: (value) => ({ lease: (lease) => operation((etcd) => etcd.write(key, { value, lease })) }) });
  delete = () => ({ key: (key) => operation((etcd) => etcd.write(key)) });

  if = (key, field, _, wanted) => ({
    // biome-ignore lint/suspicious/noThenProperty: the library's transactions have one.
    then: ({ apply }) => ({
      commit: () =>
        call((etcd) => {
          const succeeded = etcd.keys.get(key)?.value === (field === "Create" ? undefined : wanted);
          if (succeeded) apply(etcd);
          return { succeeded };
        }),
    }),
  });

  close(): void {}
}

export default { Etcd3, Range: { prefix: () => ({}) } };
