import { aborted } from "@belfry/shared/platform";
import { callInto } from "./process.ts";
import { pause, world } from "./world.ts";

/** How long a consumer that has died keeps its partitions. */
const SESSION_MS = 3000;

/** The ready topic, and every other. Each field counts the faults that make it so. */
export class Kafka {
  away = 0;
  drops = 0;
  repeats = 0;
  reorders = 0;
  #consumers = [];
  #unread = [];

  /** While it is away, a write may yet arrive. */
  #call(work) {
    return callInto(world.outside, async () => {
      if (this.away === 0) return work();
      if (world.random.chance(0.3)) work();
      await pause(world.random.pick([1, 500]));
      throw new Error("Kafka is away");
    });
  }

  #pass(batch): void {
    const { chance, between, pick } = world.random;
    if (this.#consumers.length === 0) return void this.#unread.push(batch);
    if (this.drops > 0 && chance(0.7)) return;
    for (let copies = this.repeats > 0 ? between(1, 3) : 1; copies > 0; copies--) {
      const { owner, take } = pick(this.#consumers);
      const lateMs = this.reorders > 0 || copies > 1 ? between(0, 3000) : between(0, 5);
      owner.soon(() => this.#consumers.some((one) => one.take === take) && take(structuredClone(batch)), lateMs);
    }
  }

  publish = ({ shard, refs }) => this.#call(() => this.#pass({ shard, refs }));

  producer = {
    connect: () => this.#call(() => undefined),
    send: (topic, records) => this.#call(() => records.map((record) => world.emit("record", topic, record))),
  };

  source = {
    isReady: () => true,
    consume: async (take, signal) => {
      const consumer = { owner: world.current, take };
      const leave = () => (this.#consumers = this.#consumers.filter((one) => one !== consumer));
      this.#consumers.push(consumer);
      consumer.owner.onDeath(() => pause(SESSION_MS).then(leave));
      for (const batch of this.#unread.splice(0)) this.#pass(batch);
      await aborted(signal);
      leave();
    },
  };
}
