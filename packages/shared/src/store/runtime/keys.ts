import { groupOf, noticesOf, parentOf, type Shard, scheduleIdOf, shardKey } from "@belfry/shared/model";
import slotOf from "cluster-key-slot";
import { LRUCache } from "lru-cache";

/** The keys that a partition's shards share. docs/architecture.md says what each holds. */
const PARTITION_KEYS = new Set([
  ...["timers", "stalls", "pull_due"],
  ...["queue_copies", "windows", "limiters", "tags", "group_ids", "last_arrival", "barrier"],
  ...["deferred", "lined_up_from", "dead_counts", "open_counts"],
]);
/** These keep the names that they were first stored under, since Kvrocks renames a key by copying it. */
const STORED_AS: Record<string, string> = { lines: "group_lines", last_arrival: "last_turn" };
const REMEMBERED_LISTS = 4096;
const CLUSTER_SLOTS = 16_384;

/** The fence that shares a hash slot with this key. It holds the newest format that a migration has begun to bring. */
export const fenceBeside = (key: string): string => `${key.slice(0, key.indexOf("}"))}}:fence`;

export class Keys {
  readonly partitions: number[];
  readonly namespace: string;
  readonly #prefixes: string[];
  readonly #known = new LRUCache<string, string[]>({ max: REMEMBERED_LISTS });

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

  /** The key that a script calls `name`. With `notice_` or `parent_` before it, it is that related queue's. */
  ofShard({ queue, partition }: Shard, name: string): string {
    if (PARTITION_KEYS.has(name)) return this.ofPartition(partition, name);
    const [, relation, own = name] = /^(notice|parent)_(.*)/.exec(name) ?? [];
    const owner = relation === "notice" ? noticesOf(queue) : relation ? parentOf(queue) : queue;
    return this.ofPartition(partition, `q:${owner}/${STORED_AS[own] ?? own}`);
  }

  /** The same for each of a script's names. Making them anew would be a good part of a call's cost. */
  ofScript(shard: Shard, { sha, keyNames }: { sha: string; keyNames: string[] }): string[] {
    const id = sha + shardKey(shard);
    let keys = this.#known.get(id);
    if (!keys) {
      keys = keyNames.map((keyName) => this.ofShard(shard, keyName));
      this.#known.set(id, keys);
    }
    return keys;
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
