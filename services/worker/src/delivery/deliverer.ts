import { Refusal, readDuration } from "@belfry/shared/input";
import {
  type Attempt,
  type Queue,
  retryPolicy,
  spanAttributes,
  type Task,
  targetAttributes,
} from "@belfry/shared/model";
import {
  DeadlineError,
  type DeliveryProxy,
  type TargetGuard,
  type Tracing,
  withDeadline,
} from "@belfry/shared/platform";
import { openHeaders, type Result, type StoreClock } from "@belfry/shared/store";
import { Connections } from "./connections.ts";
import { excerptOf, secretsIn } from "./excerpt.ts";
import { failureOf } from "./failure.ts";
import { sendOverHttp } from "./http.ts";
import { accept, judge, type Outcome } from "./judge.ts";
import { type Delivery, deliveryHeaders, planDelivery } from "./plan.ts";
import type { Reply, SendControl } from "./reply.ts";
import { type TokenSource, tokenSources } from "./tokens.ts";
import { type RecordProducer, type SendToTopic, topicSender } from "./topic.ts";

export interface DelivererOptions {
  namespace: string;
  guard: TargetGuard;
  proxy?: DeliveryProxy;
  tracing?: Tracing;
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
  readonly #connections: Connections;
  readonly #tokenSourceOf: ReturnType<typeof tokenSources>;
  readonly #sendToTopic: SendToTopic | undefined;

  constructor(options: DelivererOptions, clock: StoreClock) {
    this.#options = options;
    this.#clock = clock;
    this.#connections = new Connections(options.guard, options.proxy);
    this.#tokenSourceOf = tokenSources(this.#connections);
    this.#sendToTopic = options.producer && topicSender(options.producer);
  }

  /** Answers the verdict, and the attempt as the task's history will show it. Undefined when it was withdrawn. */
  deliver(started: StartedTask, control: SendControl): Promise<Result["ended"]> {
    const { task, queueName, queue } = started;
    const delivery = planDelivery(task, queueName, queue, this.#options.namespace);
    const span = this.#options.tracing?.begin({
      name: `deliver ${queueName}`,
      kind: "CLIENT",
      parent: task.spec,
      attributes: { ...spanAttributes(queueName, task, task.attemptsEnded + 1), ...targetAttributes(delivery.target) },
    });
    if (!span) return this.#attempt(started, delivery, control);
    return this.#attempt(started, delivery, control, span.traceparent).then((ended) => {
      const [outcome, status] = [ended?.verdict.kind ?? "withdrawn", ended?.attempt.status];
      const errorType = ended?.errorClass === "status" ? String(status) : ended?.errorClass;
      span.end({ "belfry.outcome": outcome, "http.response.status_code": status }, errorType);
      return ended;
    });
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  async #attempt(
    started: StartedTask,
    delivery: Delivery,
    control: SendControl,
    traceparent?: string,
  ): Promise<Result["ended"]> {
    const { task, queueName, queue, startedAtMs, opening } = started;
    const beganAtMs = performance.now();
    const { target, timeoutMs } = delivery;
    const tokens = target && "url" in target && target.oauth2 && this.#tokenSourceOf(target.oauth2, target.tls);
    let reply: Reply;
    let token: string | undefined;
    try {
      token = tokens ? await tokenWithin(tokens, timeoutMs, control) : undefined;
      if (tokens && token === undefined) return undefined;
      delivery.target = openHeaders(queue, target);
      const headers = deliveryHeaders(delivery, task, queueName, queue, this.#clock);
      if (opening) headers["belfry-attempt-token"] = opening.token;
      if (traceparent) headers.traceparent = traceparent;
      if (token) headers.authorization = `Bearer ${token}`;
      reply = await this.#send(delivery, headers, control);
    } catch (error) {
      reply = failureOf(error as Error, tokens && !token ? "token" : "settings");
    }
    if (reply.kind === "withdrawn") return undefined;
    const durationMs = Math.round(performance.now() - beganAtMs);
    const status = reply.kind === "answered" ? reply.status : undefined;
    if (tokens && token && status === 401) tokens.discard(token);
    const accepted = accept(reply, opening?.leaseMs);
    if (accepted) return { verdict: accepted, attempt: { startedAtMs, durationMs, status } };
    const hidden = [
      ...Object.values(delivery.target?.headers ?? {}),
      ...(target && "url" in target && target !== task.spec.target ? secretsIn(target.url) : []),
      token ?? "",
      this.#options.proxy?.authorization ?? "",
    ];
    return {
      verdict: judge(
        reply,
        task.attemptsEnded + 1,
        retryPolicy(...delivery.retries),
        this.#clock.realMs(),
        Math.random,
      ),
      attempt: { startedAtMs, durationMs, status, ...describeFailure(reply, hidden) },
      errorClass: reply.kind === "failed" ? reply.errorClass : "status",
    };
  }

  #send(delivery: Delivery, headers: Record<string, string>, control: SendControl): Promise<Reply> | Reply {
    const { target, body, timeoutMs } = delivery;
    if (!target) throw new Error("neither the task nor its queue has a target; give the queue one");
    if ("url" in target) return sendOverHttp(this.#connections, target, { headers, body, timeoutMs }, control);
    if (!this.#sendToTopic) throw new Error("a topic needs Kafka, and this Belfry runs without it");
    const refusal = delivery.isDeadLetter ? undefined : this.#options.guard.topicRefusal(target.topic);
    if (refusal) return { kind: "failed", errorClass: "forbidden", error: refusal };
    return this.#sendToTopic(target.topic, { key: target.key, value: body, headers }, timeoutMs, control);
  }
}

/** Undefined when the attempt is withdrawn first. */
function tokenWithin(
  tokens: TokenSource,
  timeoutMs: number,
  control: SendControl,
): string | Promise<string | undefined> {
  const token = tokens.get();
  if (typeof token === "string") return token;
  const withdrawn = new Promise<undefined>((resolve) => {
    control.withdraw = () => resolve(undefined);
  });
  return withDeadline(Promise.race([token, withdrawn]), timeoutMs).catch((error) => {
    throw error instanceof DeadlineError ? new Error(`the token endpoint gave no token within ${timeoutMs} ms`) : error;
  });
}

function describeFailure(outcome: Outcome, hidden: string[]): Pick<Attempt, "error" | "response"> {
  if (outcome.kind !== "answered") return "error" in outcome ? { error: excerptOf(outcome.error, hidden) } : {};
  const snooze = outcome.snooze === undefined ? undefined : readDuration(outcome.snooze);
  const cause = snooze instanceof Refusal ? `, with a belfry-snooze that cannot be read: ${snooze.message}` : "";
  return { error: `HTTP ${outcome.status}${cause}`, response: excerptOf(outcome.excerpt ?? "", hidden) };
}
