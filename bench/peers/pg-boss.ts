// pg-boss with large batches, its shortest poll, its burst mode and LISTEN/NOTIFY.
import { PgBoss } from "pg-boss";

async function connect(connectionString: string) {
  const boss = new PgBoss({ connectionString, useListenNotify: true });
  await boss.on("error", console.error).start();
  await boss.createQueue("bench", { notify: true });
  return boss;
}

export async function producer(url: string, payload: object) {
  const boss = await connect(url);
  const job = ({ id, runAtMs }) => ({ data: { id, payload }, startAfter: new Date(runAtMs) });
  return {
    add: (tasks) => boss.insert("bench", tasks.map(job)),
    addOne: ({ id }) => boss.send("bench", { id, payload }),
    close: () => boss.stop({ graceful: false }),
  };
}

export async function consume(url: string, post, postBundles?) {
  const options = {
    batchSize: 1000,
    pollingIntervalSeconds: 0.5,
    notifyPollingIntervalSeconds: 0.5,
    burstWhenBatchFull: true,
  };
  const boss = await connect(url);
  await boss.work("bench", options, (jobs) =>
    Promise.all(
      postBundles ? postBundles(jobs.map(({ data }) => data)) : jobs.map(({ data }) => post(data.id, data.payload)),
    ).then(() => undefined),
  );
}
