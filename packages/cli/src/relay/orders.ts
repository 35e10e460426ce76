// What rows ask for, and which of them may go in one round.
import { hash } from "node:crypto";
import { type NewTask, RawJson } from "@belfry/client";
import { Problem, quote, Refusal, readJson, readNewId } from "@belfry/shared/input";
import { fullId, QUEUE_NAME } from "@belfry/shared/model";
import { toJson } from "../manage/output.ts";
import type { Row } from "./outbox.ts";

const ACTIONS = ["create", "put", "cancel"];

export interface Order {
  row: Row;
  task: NewTask & { id: string; group?: string };
  /** The same each time that its row is sent. */
  key: string;
}

/** A text is why the row is refused. */
export function readOrder(row: Row): Order | string {
  if (!QUEUE_NAME.test(row.queue ?? "")) return `queue: ${quote(row.queue)} is not a queue's name.`;
  if (!ACTIONS.includes(row.action)) return `action: must be one of ${ACTIONS.join(", ")}.`;
  let given: Record<string, unknown>;
  try {
    given = readJson(row.task) as typeof given;
  } catch (error) {
    if (error instanceof Problem) return error.detail.replace("The body", "task");
    throw error;
  }
  if (!row.task.trimStart().startsWith("{")) return 'task: must be a JSON object, like {"id": "order-42"}.';

  const key = hash("sha256", `${row.origin} ${row.task}`, "base64url").slice(0, 22);
  const id = readNewId(given.id ?? (row.action === "create" ? `outbox-${key}` : undefined));
  const group = given.group === undefined || given.group === null ? undefined : readNewId(given.group);
  if (id instanceof Refusal) return `task.id: ${id.message}.`;
  if (group instanceof Refusal) return `task.group: ${group.message}.`;
  const payload = "payload" in given ? new RawJson(toJson(given.payload)) : undefined;
  return { row, key, task: { ...JSON.parse(toJson({ ...given, payload: undefined })), id, group, payload } };
}

/**
 * Only a task's first row goes, so that a round which is sent again can undo nothing that came after it. The later rows of
 * its group wait too, and those that may wait for it.
 */
export function firstOfEach(orders: Order[]): Order[] {
  const [tasks, groups] = [new Set<string>(), new Set<string | undefined>()];
  return orders.filter(({ task: { id, group, after } }) => {
    const waits =
      tasks.has(fullId(id, group)) || (group !== undefined && groups.has(group)) || (after && groups.size > 0);
    tasks.add(fullId(id, group));
    if (waits) groups.add(group);
    return !waits;
  });
}

/** Parts that go one after the other, each of them at once: creates, which a batch keeps in order, or what needs no order. */
export function inSteps(orders: Order[]): Order[][] {
  const isLoose = ({ row, task }: Order): boolean => row.action === "put" && !task.group && !task.after;
  const steps = [orders.filter(({ row }) => row.action === "cancel")];
  for (const order of orders.filter(({ row }) => row.action !== "cancel")) {
    const last = steps.at(-1)?.[0];
    const joins =
      last && (isLoose(order) ? isLoose(last) : order.row.action === "create" && last.row.action === "create");
    if (joins) steps.at(-1)?.push(order);
    else steps.push([order]);
  }
  return steps.filter((step) => step.length > 0);
}
