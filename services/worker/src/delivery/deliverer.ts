import { type Attempt, type Queue, retryPolicy, type Task } from "@belfry/shared/model";
import { messageOf, type TargetGuard } from "@belfry/shared/platform";
import type { Result, StoreClock } from "@belfry/shared/store";
import { excerptOf } from "./excerpt.ts";
import { HttpSender } from "./http.ts";
import { judge, type Outcome, succeeded } from "./judge.ts";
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
  async deliver({ task, queueName, queue, startedAtMs }: StartedTask, control: SendControl): Promise<Result["ended"]> {
    const beganAtMs = performance.now();
    const delivery = planDelivery(task, queueName, queue, this.#options.namespace);
    let reply: Reply;
    try {
      const headers = deliveryHeaders(delivery, task, queueName, queue, this.#clock.nowMs());
      reply = await this.#send(delivery, headers, control);
    } catch (error) {
      reply = { kind: "failed", error: messageOf(error) };
    }
    if (reply.kind === "withdrawn") return undefined;
    const durationMs = Math.round(performance.now() - beganAtMs);
    const status = reply.kind === "answered" ? reply.status : undefined;
    if (succeeded(reply)) return { verdict: { kind: "succeeded" }, attempt: { startedAtMs, durationMs, status } };
    return {
      verdict: judge(reply, task.attemptsEnded + 1, retryPolicy(...delivery.retries), this.#clock.nowMs(), Math.random),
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
  if (outcome.kind === "answered")
    return { error: `HTTP ${outcome.status}`, response: excerptOf(outcome.excerpt ?? "", target) };
  return "error" in outcome ? { error: excerptOf(outcome.error, target) } : {};
}
