import { groupOf, type Shard, scheduleIdOf } from "@belfry/shared/model";
import slotOf from "cluster-key-slot";
import { PARTITION_KEYS, STORED_AS } from "./constants.ts";

const CLUSTER_SLOTS = 16_384;

/** The fence that shares a hash slot with this key. It holds the newest format that a migration has begun to bring. */
export const fenceBeside = (key: string): string => `${key.slice(0, key.indexOf("}"))}}:fence`;

export class Keys {
  readonly partitions: number[];
  readonly namespace: string;
  readonly #prefixes: string[];

  constructor(namespace: string, partitionCount: number) {
    this.namespace = namespace;
    this.partitions = Array.from({ length: partitionCount }, (_, partition) => partition);
    this.#prefixes = this.partitions.map((partition) => `${namespace}:{${hashTag(partition, partitionCount)}}:`);
  }

  /** Matches every key of the namespace. */
  get pattern(): string {
    return `${this.namespace}:{*`;
  }

  /** A key that belongs to no partition. These share one slot, so that a script can change several. */
  meta(name: string): string {
    return `${this.namespace}:{meta}:${name}`;
  }

  ofPartition(partition: number, name: string): string {
    return this.#prefixes[partition] + (STORED_AS[name] ?? name);
  }

  /** The key that a script calls `name`. */
  ofShard({ queue, partition }: Shard, name: string): string {
    return this.ofPartition(partition, PARTITION_KEYS[name] ? name : `q:${queue}/${STORED_AS[name] ?? name}`);
  }

  /**
   * How a partition's keys begin. A shard's script names only this, and its fence. No key has this name, so a Cluster
   * refuses the script for as long as its slot is being moved, and never runs it on a part of its keys.
   */
  prefixOf(partition: number): string {
    return this.#prefixes[partition] as string;
  }

  shardsOf(queue: string): Shard[] {
    return this.partitions.map((partition) => ({ queue, partition }));
  }

  /** Those that may hold the queue's tasks, or one group's. */
  shardsWith(queue: string, group?: string): Shard[] {
    return group === undefined ? this.shardsOf(queue) : [this.shardOf(queue, group)];
  }

  /**
   * For a full id, or a group's name. FNV-1a over UTF-16 code units, then MurmurHash3's finaliser. It is part of the
   * store's format.
   */
  shardOf(queue: string, id: string): Shard {
    // A group's tasks live together, and an occurrence beside its schedule, so that one script can see to them all.
    const text = `${queue}/${groupOf(id) ?? scheduleIdOf(id) ?? id}`;
    let hash = 0x811c9dc5;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return { queue, partition: ((hash ^ (hash >>> 16)) >>> 0) % this.partitions.length };
  }
}

/** The first tag whose slot lies in the partition's own stretch of slots, so that equal ranges get equal shares. */
function hashTag(partition: number, partitionCount: number): string {
  for (let salt = 0; ; salt++) {
    const tag = `${partition}.${salt}`;
    if (Math.floor((slotOf(tag) * partitionCount) / CLUSTER_SLOTS) === partition) return tag;
  }
}
