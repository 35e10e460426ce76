import { Refusal, readDuration } from "@belfry/shared/input";
import {
  type Attempt,
  type Endpoint,
  joinPath,
  limits,
  type Queue,
  retryPolicy,
  spanAttributes,
  type Task,
  targetAttributes,
  type Verdict,
} from "@belfry/shared/model";
import {
  DeadlineError,
  type DeliveryProxy,
  type TargetGuard,
  type Tracing,
  withDeadline,
} from "@belfry/shared/platform";
import { openHeaders, type Result, type StoreClock } from "@belfry/shared/store";
import { outcomesOf } from "./bundle.ts";
import { Connections } from "./connections.ts";
import { excerptOf, responseOf, secretsIn } from "./excerpt.ts";
import { failureOf } from "./failure.ts";
import { sendOverHttp } from "./http.ts";
import { accept, judge, type Outcome } from "./judge.ts";
import { type Delivery, deliveryHeaders, planBundle, planDelivery, planNotice } from "./plan.ts";
import { answerToKeep, judgeMessage } from "./qstash.ts";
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
  /** Its group's. */
  endpoint?: Endpoint;
  startedAtMs: number;
  /** Where its receiver may keep it open. */
  opening?: { token: string; leaseMs: number };
  /** Its JSON, where it goes in a bundle. */
  item?: string;
}

/** A request that has had its answer, or has failed. */
interface Exchanged {
  reply: Outcome;
  durationMs: number;
  /** What no task's history may show. */
  secrets(): string[];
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
  async deliver(started: StartedTask, control: SendControl): Promise<Result["ended"]> {
    const delivery = this.#plan(started);
    const span = this.#beginSpan(started, delivery);
    const exchanged = await this.#exchange(started, delivery, control, span?.traceparent);
    return endSpan(span, exchanged && this.#conclude(started, delivery, exchanged, exchanged.reply));
  }

  /** The same for each of the tasks in one request. */
  async deliverBundle(all: StartedTask[], control: SendControl): Promise<Result["ended"][]> {
    const each = all.map((started) => {
      const delivery = this.#plan(started);
      return { started, delivery, span: this.#beginSpan(started, delivery) };
    });
    const bundle = planBundle(
      each.map(({ delivery }) => delivery),
      all.map(({ item }) => item as string),
    );
    bundle.isUnordered = all.some(({ task }) => task.rides === "freely");
    const exchanged = await this.#exchange(all[0] as StartedTask, bundle, control);
    const outcomes = exchanged
      ? outcomesOf(
          exchanged.reply,
          all.map(({ task }) => task),
        )
      : [];
    return each.map(({ started, delivery, span }, index) => {
      const outcome = outcomes[index];
      return endSpan(span, exchanged && outcome && this.#conclude(started, delivery, exchanged, outcome));
    });
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  #plan({ task, queueName, queue, endpoint }: StartedTask): Delivery {
    const { namespace } = this.#options;
    return task.spec.notice ? planNotice(task, queueName, queue, namespace) : planDelivery(task, queue, endpoint);
  }

  #beginSpan({ task, queueName }: StartedTask, { target }: Delivery): Span | undefined {
    return this.#options.tracing?.begin({
      name: `deliver ${queueName}`,
      kind: "CLIENT",
      parent: task.spec,
      attributes: { ...spanAttributes(queueName, task, task.attemptsEnded + 1), ...targetAttributes(target) },
    });
  }

  /** Undefined when it was withdrawn. */
  async #exchange(
    started: StartedTask,
    delivery: Delivery,
    control: SendControl,
    traceparent?: string,
  ): Promise<Exchanged | undefined> {
    const { task, queueName, queue, opening } = started;
    const beganAtMs = performance.now();
    const { target, timeoutMs, allowed } = delivery;
    const tokens =
      target && "url" in target && target.oauth2 && this.#tokenSourceOf(target.oauth2, target.tls, allowed);
    let reply: Reply;
    let token: string | undefined;
    try {
      token = tokens ? await tokenWithin(tokens, timeoutMs, control) : undefined;
      if (tokens && token === undefined) return undefined;
      delivery.target = openHeaders(queue, target);
      const headers = deliveryHeaders(delivery, task, queueName, this.#clock);
      if (opening) headers["belfry-attempt-token"] = opening.token;
      if (traceparent) headers.traceparent = traceparent;
      if (token) headers.authorization = `Bearer ${token}`;
      reply = await this.#send(delivery, headers, control);
    } catch (error) {
      reply = failureOf(error as Error, tokens && !token ? "token" : "settings");
    }
    if (reply.kind === "withdrawn") return undefined;
    if (tokens && token && reply.kind === "answered" && reply.status === 401) tokens.discard(token);
    if ((delivery.isStrangers || delivery.isMessage) && reply.kind === "answered") reply.snooze = undefined;
    const secrets = (): string[] => [
      ...Object.values(delivery.target?.headers ?? {}),
      ...(target && "url" in target && !delivery.isOwn ? secretsIn(target.url) : []),
      token ?? "",
      this.#options.proxy?.authorization ?? "",
    ];
    return { reply, durationMs: Math.round(performance.now() - beganAtMs), secrets };
  }

  /** `reply` is the task's own, which in a bundle may not be the request's. */
  #conclude(
    { task, startedAtMs, opening }: StartedTask,
    delivery: Delivery,
    { durationMs, secrets, reply: ofRequest }: Exchanged,
    reply: Outcome,
  ): Result["ended"] {
    const status = ofRequest.kind === "answered" ? ofRequest.status : undefined;
    const accepted = accept(reply, opening?.leaseMs);
    const judged = (): Verdict => {
      const [number, policy, nowMs] = [task.attemptsEnded + 1, retryPolicy(...delivery.retries), this.#clock.realMs()];
      if (delivery.isMessage) return judgeMessage(reply, number, policy, nowMs);
      return judge(reply, number, policy, nowMs, Math.random, delivery.isStrangers);
    };
    const verdict = accepted ?? judged();
    const keeps = delivery.keepsResponse && verdict.kind === "succeeded" && ofRequest.kind === "answered";
    const response = delivery.isMessage
      ? answerToKeep(task, ofRequest, verdict)
      : keeps
        ? responseOf(ofRequest.body ?? ofRequest.excerpt ?? "", secrets())
        : undefined;
    if (accepted) return { verdict, attempt: { startedAtMs, durationMs, status }, response };
    return {
      verdict,
      response,
      attempt: { startedAtMs, durationMs, status, ...describeFailure(reply, secrets()) },
      errorClass: reply.kind === "failed" ? reply.errorClass : "status",
    };
  }

  #send(delivery: Delivery, headers: Record<string, string>, control: SendControl): Promise<Reply> | Reply {
    const { target, path, body, timeoutMs, answerBytes, allowed } = delivery;
    if (!target) throw new Error("neither the task nor its queue has a target; give the queue one");
    if ("url" in target) {
      const keepBytes = delivery.keepsResponse ? limits.resultBytes : undefined;
      const whole = path ? { ...target, url: joinPath(target.url, path) } : target;
      return sendOverHttp(
        this.#connections,
        whole,
        { headers, body, timeoutMs, answerBytes, keepBytes, allowed, wantsWhole: delivery.isMessage },
        control,
      );
    }
    if (path) throw new Error("it has a path, and its queue's target is now a topic");
    if (!this.#sendToTopic) throw new Error("a topic needs Kafka, and this Belfry runs without it");
    const refusal = delivery.isDeadLetter ? undefined : this.#options.guard.topicRefusal(target.topic, allowed);
    if (refusal) return { kind: "failed", errorClass: "forbidden", error: refusal };
    return this.#sendToTopic(target.topic, { key: target.key, value: body, headers }, timeoutMs, control);
  }
}

type Span = ReturnType<Tracing["begin"]>;

function endSpan(span: Span | undefined, ended: Result["ended"]): Result["ended"] {
  if (!span) return ended;
  const [outcome, status] = [ended?.verdict.kind ?? "withdrawn", ended?.attempt.status];
  const errorType = ended?.errorClass === "status" ? String(status) : ended?.errorClass;
  span.end({ "belfry.outcome": outcome, "http.response.status_code": status }, errorType);
  return ended;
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
