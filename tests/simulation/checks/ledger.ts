import { fullId, groupOf, parentOf, readableId } from "@belfry/shared/model";
import { decodeRecord } from "@belfry/shared/store";
import { world } from "../world/world.ts";

export const keyOf = (queue: string, id: string): string => `${queue}/${readableId(id)}`;

export const isUnfinished = (entry): boolean => entry?.task.finishedAtMs === undefined && entry !== undefined;

const TOKEN_IN = { start: /"token":"(.{8})"/g, take: /"token":"(.{8})"/g, finish: /"nextToken":"(.{8})"/g };

/**
 * What the store holds, as read from the writes of its scripts. It emits "change" for each task that a script has changed,
 * and then "begin" for each attempt that it has begun.
 *
 * A task's entry has its record, its last `attempt`, and its `life`, which lasts until it is replaced or redriven.
 */
export class Ledger {
  tasks = new Map<string, object>();
  /** Every life, and every end of one. */
  lives = [];
  ends = [];
  /** Every end again, with those of a deleted queue's tasks, and of tasks that were stored as ended. */
  outcomes = [];
  /** By queue: since when its breaker is open. */
  breakers = new Map<string, number>();
  /** Every attempt, in order. A failover takes none out. */
  attempts = [];
  changedAtMs = 0;
  #arrivals = 0;

  constructor() {
    world.on("ran", (call) => call.writes.length > 0 && this.#read(call));
    world.on("request", (request) => this.#noteRequest(request));
  }

  copy() {
    const { tasks, breakers, lives, ends, outcomes } = this;
    return {
      tasks: new Map(tasks),
      breakers: new Map(breakers),
      lives: [...lives],
      ends: [...ends],
      outcomes: [...outcomes],
    };
  }

  goBackTo(copy): void {
    Object.assign(this, copy, { changedAtMs: world.nowMs });
  }

  where(isWanted) {
    return [...this.tasks.values()].filter(isWanted);
  }

  isRunning(attempt): boolean {
    const entry = this.tasks.get(attempt.key);
    return entry?.attempt === attempt && entry.task.state === "running";
  }

  /** The attempt behind what a target or a consumer has got. It fails the run if there is none. */
  attemptOf(key: string, holder, webhookId: string, number: number, payload: string) {
    const attempt = this.attempts.findLast(
      (one) =>
        one.key === key &&
        one.holder === holder &&
        one.task.webhookId === webhookId &&
        !one.isHandedOver &&
        one.number === number,
    );
    if (attempt?.life.revision !== Number(/"n":(\d+)/.exec(payload)?.[1]))
      return world.fail(
        "needless-repeat",
        `${holder.name} hands over attempt ${number} of ${payload.slice(0, 20)}, which it has not begun`,
        key,
      );
    attempt.isHandedOver = true;
    return attempt;
  }

  #noteRequest(request) {
    const { headers, body, by } = request;
    if (body.startsWith('{"type":"')) return this.#noteNotice(request);
    if (headers["belfry-bundle"]) return this.#noteBundle(request);
    const id = fullId(decodeURIComponent(headers["belfry-task-id"]), headers["belfry-group"]);
    const key = keyOf(headers["belfry-queue"], id);
    world.note(`sends attempt ${headers["belfry-attempt"]} to ${request.origin}`, key);
    request.attempt = this.attemptOf(key, by, headers["webhook-id"], Number(headers["belfry-attempt"]), body);
    if (request.attempt) world.emit("sent", Object.assign(request.attempt, { request }));
  }

  /** Only its first attempt counts as a request. */
  #noteBundle(request): void {
    request.attempts = JSON.parse(request.body).items.flatMap(({ id, group, webhookId, attempt, payload }) => {
      const key = keyOf(request.headers["belfry-queue"], fullId(id, group));
      world.note(`sends attempt ${attempt} to ${request.origin}, in ${request.headers["webhook-id"]}`, key);
      return this.attemptOf(key, request.by, webhookId, attempt, JSON.stringify(payload)) ?? [];
    });
    for (const [index, attempt] of request.attempts.entries())
      Object.assign(attempt, { request, sharesRequest: index > 0 });
    for (const attempt of request.attempts) world.emit("sent", attempt);
    world.emit("bundle", request);
  }

  #noteNotice({ path, headers, body, by }): void {
    const isItsAttempt = (one) =>
      one.task.webhookId === headers["webhook-id"] && one.holder === by && !one.isHandedOver;
    const attempt = this.attempts.findLast(isItsAttempt);
    if (attempt) attempt.isHandedOver = true;
    else world.fail("needless-repeat", `${by.name} sends a notice that it has not begun: ${body.slice(0, 80)}`);
    world.emit("notice", path.slice(1), body);
  }

  #read(call): void {
    const [changes, apart] = [[], new Map<string, Buffer>()];
    for (const [verb, redisKey, ...fields] of call.writes) {
      const [command, [, partition, name]] = [String(verb), /\{(\d+)\.\d+\}:(?:q:(.*)\/)?/.exec(redisKey)];
      if (!name) this.#noteLimiter(String(fields[0]), fields[1]);
      else if (name.includes(":deleted:")) continue;
      else if (command === "RENAME")
        for (const { key } of this.where((one) => one.name === name && one.partition === partition))
          changes.push({ key });
      else
        for (let at = 0; at < fields.length; at += command === "HSET" ? 2 : 1) {
          const [id, bytes] = [String(fields[at]), command === "HSET" ? fields[at + 1] : undefined];
          if (id[0] === "\0") apart.set(keyOf(name, id.slice(1)), bytes);
          else changes.push({ key: keyOf(name, id), name, partition, id, bytes });
        }
    }
    if (changes.length > 0) this.changedAtMs = world.nowMs;
    const tokens = TOKEN_IN[call.script]
      ? [...call.args.join().matchAll(TOKEN_IN[call.script])].map(([, token]) => token)
      : [];
    const told = changes.map((change) => this.#apply(call, change, apart.get(change.key), tokens));
    for (const { before, after } of told) world.emit("change", before, after, call.script);
    for (const { before, after } of told)
      if (after?.attempt && after.attempt !== before?.attempt) world.emit("begin", after.attempt, before);
  }

  #apply({ script, by }, { key, name, partition, id, bytes }, largePayload, tokens: string[]) {
    const before = this.tasks.get(key);
    if (!bytes) {
      world.note(`${script}: erased`, key, by.name);
      this.tasks.delete(key);
      if (isUnfinished(before)) this.outcomes.push({ key, state: "cancelled" });
      return { before };
    }
    const task = decodeRecord(id, bytes);
    const after = {
      ...before,
      key,
      name,
      partition,
      queue: world.queues.get(parentOf(name)),
      group: groupOf(id),
      task,
      bytes,
      changedAtMs: world.nowMs,
    };
    after.isNotice = name !== after.queue.name;
    const isNew = before?.task.webhookId !== task.webhookId;
    if (isNew || (!isUnfinished(before) && isUnfinished(after))) {
      const payload = (largePayload ?? task.payload).toString("utf8", 0, 50);
      const content = isNew
        ? { revision: Number(/"n":(\d+)/.exec(payload)?.[1]), isPoison: payload.includes("poison") }
        : before.life;
      this.lives.push(
        Object.assign(after, {
          attempt: undefined,
          life: {
            ...content,
            hasSucceeded: false,
            members: undefined,
            key,
            name,
            task,
            attempts: [],
            bornAtMs: world.nowMs,
          },
        }).life,
      );
      if (isNew && !isUnfinished(before)) after.arrival = ++this.#arrivals;
    }
    if (isUnfinished(before) && !isUnfinished(after)) this.ends.push(after);
    if (!isUnfinished(after) && (isNew || isUnfinished(before))) this.outcomes.push({ key, task, state: task.state });
    if (
      before?.task.state !== task.state ||
      before.task.version !== task.version ||
      before.task.attemptsEnded !== task.attemptsEnded
    )
      after.savedAtMs = world.nowMs;
    const wasRunning = (token) => before?.task.state === "running" && before.bytes.includes(token);
    if (task.state === "running" && tokens.some((token) => bytes.includes(token) && !wasRunning(token))) {
      const { queue, group, life, isNotice } = after;
      const times = { beganAtMs: world.nowMs, storeMs: world.redis.clock.nowMs };
      after.attempt = {
        key,
        queue,
        group,
        life,
        isNotice,
        task,
        holder: by,
        number: task.attemptsEnded + 1,
        outcomes: [],
        ...times,
      };
      for (const list of [this.attempts, life.attempts]) list.push(after.attempt);
    }
    this.tasks.set(key, after);
    const due = `due in ${Math.round(Math.max(task.dueAtMs, task.letGoAtMs ?? 0) - world.redis.clock.nowMs)} ms`;
    const detail = task.state === "scheduled" ? [due, task.waitsOn, task.inAttempt && "interrupted"] : [task.endReason];
    const parts = [
      `${script}: ${task.state}`,
      ...detail,
      `n${after.life.revision} ${task.version}, ${task.attemptsEnded} ended`,
    ];
    world.note(parts.filter(Boolean).join(", "), key, by.name);
    return { before, after };
  }

  #noteLimiter(queue: string, json?: Buffer): void {
    const [openedAtMs, isOpen] = [this.breakers.get(queue), json?.includes('"openedAtMs"')];
    if (Boolean(isOpen) === (openedAtMs !== undefined)) return;
    world.note(`its breaker ${isOpen ? "opens" : "closes"}`, queue);
    if (isOpen) this.breakers.set(queue, world.nowMs);
    else this.breakers.delete(queue);
    world.emit(isOpen ? "opened" : "closed", world.queues.get(queue), openedAtMs);
  }
}
