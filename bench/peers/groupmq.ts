// GroupMQ runs one job of a group at a time, in order. Its guide advises a concurrency above 1 for work that waits on I/O.
import { Queue, Worker } from "groupmq";
import { Redis } from "ioredis";

const queueAt = (url: string) =>
  new Queue({ redis: new Redis(url, { maxRetriesPerRequest: null }), namespace: "bench" });

export async function producer(url: string, payload: object) {
  const queue = queueAt(url);
  return {
    add: (tasks) => Promise.all(tasks.map(({ id, group }) => queue.add({ jobId: id, groupId: group, data: payload }))),
    pause: () => queue.pause(),
    resume: () => queue.resume(),
    close: () => queue.close(),
  };
}

export async function consume(url: string, post) {
  void new Worker({ queue: queueAt(url), handler: (job) => post(job.id, job.data), concurrency: 200 }).run();
}
