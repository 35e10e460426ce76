import { Refusal, readDuration } from "@belfry/shared/input";
import { type Attempt, type Queue, retryPolicy, type Task } from "@belfry/shared/model";
import { messageOf, type TargetGuard } from "@belfry/shared/platform";
import type { Result, StoreClock } from "@belfry/shared/store";
import { excerptOf } from "./excerpt.ts";
import { HttpSender } from "./http.ts";
import { accept, judge, type Outcome } from "./judge.ts";
import { type Delivery, deliveryHeaders, planDelivery } from "./plan.ts";
import type { Reply, SendControl } from "./reply.ts";
import { type RecordProducer, type SendToTopic, topicSender } from "./topic.ts";

export interface DelivererOptions {
  namespace: string;
  guard: TargetGuard;
  /** Absent where there is no Kafka. */
  producer?: RecordProducer;
}

export interface StartedTask {
  task: Task;
  queueName: string;
  queue: Queue | undefined;
  startedAtMs: number;
  /** Where its receiver may keep it open. */
  opening?: { token: string; leaseMs: number };
}

/** Makes one attempt at a task, and says what is to become of it. */
export class Deliverer {
  readonly #options: DelivererOptions;
  readonly #clock: StoreClock;
  readonly #http: HttpSender;
  readonly #sendToTopic: SendToTopic | undefined;

  constructor(options: DelivererOptions, clock: StoreClock) {
    this.#options = options;
    this.#clock = clock;
    this.#http = new HttpSender(options.guard);
    this.#sendToTopic = options.producer && topicSender(options.producer);
  }

  /** Answers the verdict, and the attempt as the task's history will show it. Undefined when it was withdrawn. */
  async deliver(started: StartedTask, control: SendControl): Promise<Result["ended"]> {
    const { task, queueName, queue, startedAtMs, opening } = started;
    const beganAtMs = performance.now();
    const delivery = planDelivery(task, queueName, queue, this.#options.namespace);
    let reply: Reply;
    try {
      const headers = deliveryHeaders(delivery, task, queueName, queue, this.#clock);
      if (opening) headers["belfry-attempt-token"] = opening.token;
      reply = await this.#send(delivery, headers, control);
    } catch (error) {
      reply = { kind: "failed", error: messageOf(error) };
    }
    if (reply.kind === "withdrawn") return undefined;
    const durationMs = Math.round(performance.now() - beganAtMs);
    const status = reply.kind === "answered" ? reply.status : undefined;
    const accepted = accept(reply, opening?.leaseMs);
    if (accepted) return { verdict: accepted, attempt: { startedAtMs, durationMs, status } };
    return {
      verdict: judge(
        reply,
        task.attemptsEnded + 1,
        retryPolicy(...delivery.retries),
        this.#clock.realMs(),
        Math.random,
      ),
      attempt: { startedAtMs, durationMs, status, ...describeFailure(reply, delivery) },
    };
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  #send(delivery: Delivery, headers: Record<string, string>, control: SendControl): Promise<Reply> | Reply {
    const { target, body, timeoutMs } = delivery;
    if (!target) return { kind: "failed", error: "neither the task nor its queue has a target; give the queue one" };
    if ("url" in target) return this.#http.send(target, headers, body, timeoutMs, control);
    if (!this.#sendToTopic) return { kind: "failed", error: "a topic needs Kafka, and this Belfry runs without it" };
    const refusal = delivery.isDeadLetter ? undefined : this.#options.guard.topicRefusal(target.topic);
    if (refusal) return { kind: "forbidden", error: refusal };
    return this.#sendToTopic(target.topic, { key: target.key, value: body, headers }, timeoutMs, control);
  }
}

function describeFailure(outcome: Outcome, { target }: Delivery): Pick<Attempt, "error" | "response"> {
  if (outcome.kind !== "answered") return "error" in outcome ? { error: excerptOf(outcome.error, target) } : {};
  const snooze = outcome.snooze === undefined ? undefined : readDuration(outcome.snooze);
  const cause = snooze instanceof Refusal ? `, with a belfry-snooze that cannot be read: ${snooze.message}` : "";
  return { error: `HTTP ${outcome.status}${cause}`, response: excerptOf(outcome.excerpt ?? "", target) };
}
