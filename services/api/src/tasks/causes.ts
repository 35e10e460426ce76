import { type Cause, groupOf, isDue, type Queue, type Task, type Wait } from "@belfry/shared/model";
import { awaitedBy, readFlow, readGroup, readQueue, readRecords, type Store } from "@belfry/shared/store";

/** For a task in its group's line: whether the one that leads it waits for their bundle. */
async function bundleHold(store: Store, queue: Queue | undefined, task: Task): Promise<Wait | undefined> {
  if (!queue?.settings.bundle?.wait || task.waitsOn !== "group") return undefined;
  const { nextId } = await readGroup(store, queue, groupOf(task.id) as string);
  const [leader] = nextId ? await readRecords(store, [{ queue: queue.name, id: nextId }]) : [];
  return leader?.waitsOn === "bundle" && (leader.heldUntilMs ?? 0) > store.clock.nowMs() ? "bundle" : undefined;
}

/** Says why tasks wait, as far as their records do not. It reads each queue once. */
export function causeFinder(store: Store): (queue: string, task: Task) => Promise<Cause> {
  const flows = new Map<string, ReturnType<typeof flowOf>>();
  async function flowOf(name: string) {
    const queue = await readQueue(store, name);
    return { queue, hold: queue && (await readFlow(store, queue)).hold };
  }
  return async (name, task) => {
    if (task.waitsOn === "tasks") return { memberId: await awaitedBy(store, name, task) };
    if (!isDue(task, store.clock.nowMs())) return {};
    const flow = flows.get(name) ?? flowOf(name);
    flows.set(name, flow);
    const { queue, hold } = await flow;
    return { hold: hold === "paused" ? hold : ((await bundleHold(store, queue, task)) ?? hold) };
  };
}

/** The same for a task that has just been stored, without asking the queue's limiter. It never fails, since the write stands. */
export async function causeForNew(store: Store, name: string, task: Task, queue?: Queue): Promise<Cause> {
  if (task.waitsOn === "tasks") return { memberId: await awaitedBy(store, name, task).catch(() => undefined) };
  if (!queue) return {};
  if (queue.paused || store.isPaused) return { hold: "paused" };
  return { hold: queue.settings.pull ? "consumer" : await bundleHold(store, queue, task).catch(() => undefined) };
}
