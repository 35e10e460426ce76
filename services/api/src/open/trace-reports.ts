import { spanAttributes } from "@belfry/shared/model";
import type { Tracing } from "@belfry/shared/platform";
import { readRecords, type Store } from "@belfry/shared/store";
import type { Ending } from "./reports.ts";

/** No process holds an open attempt from its start to its end, so its span is made afterwards. */
export async function traceReports(store: Store, tracing: Tracing, queue: string, endings: Ending[]): Promise<void> {
  const tasks = await readRecords(
    store,
    endings.map(({ id }) => ({ queue, id })),
  );
  for (const [index, { ended }] of endings.entries()) {
    const task = tasks[index];
    if (!task) continue;
    const { verdict, attempt, errorClass } = ended;
    const attributes = spanAttributes(queue, task, task.attemptsEnded + Number(verdict.kind === "snoozed"));
    tracing
      .begin({ name: `process ${queue}`, kind: "CONSUMER", parent: task.spec, attributes, agoMs: attempt.durationMs })
      .end({ "belfry.outcome": verdict.kind }, errorClass);
  }
}
