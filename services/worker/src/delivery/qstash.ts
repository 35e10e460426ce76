// How a delivery differs for a task that came as a QStash message.
import { createHmac, hash } from "node:crypto";
import { readDuration } from "@belfry/shared/input";
import {
  bodyOf,
  DAY_MS,
  ownId,
  type QStashAnswer,
  type Queue,
  qstashHeaders,
  qstashSummary,
  type RetryPolicy,
  type SigningSecret,
  scheduleIdOf,
  type Task,
  type Verdict,
} from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { openHeaders, qstashKeys } from "@belfry/shared/store";
import { judge, type Outcome, retryAfterMs } from "./judge.ts";

const SIGNATURE_LASTS_S = 300;
/** The SDKs allow by default for no difference between clocks. */
const SIGNATURE_LEADS_S = 30;
const DO_NOT_RETRY = 489;
const WAIT_HEADERS = ["retry-after", "x-ratelimit-reset", "x-ratelimit-reset-requests", "x-ratelimit-reset-tokens"];

const encoded = (part: object): string => Buffer.from(JSON.stringify(part)).toString("base64url");
const JWT_HEAD = encoded({ alg: "HS256", typ: "JWT" });

function signature(secrets: SigningSecret[], url: string, body: Buffer, nowS: number): string {
  const [from, exp] = [nowS - SIGNATURE_LEADS_S, nowS + SIGNATURE_LASTS_S];
  const digest = `${hash("sha256", body, "base64url")}=`;
  const claims = { iss: "Upstash", sub: url, iat: from, nbf: from, exp, jti: `jwt_${randomText(20)}`, body: digest };
  const signed = `${JWT_HEAD}.${encoded(claims)}`;
  return `${signed}.${createHmac("sha256", qstashKeys(secrets).current).update(signed).digest("base64url")}`;
}

/** `task` is the message, or the notice that calls its callback. */
export function messageHeaders(
  task: Task,
  secrets: SigningSecret[],
  url: string,
  body: Buffer,
  nowS: number,
): Record<string, string> {
  const { callerIP, topicName, endpointName } = task.spec.qstash ?? {};
  const headers = {
    "user-agent": "Upstash-QStash",
    "upstash-signature": signature(secrets, url, body, nowS),
    "upstash-message-id": task.spec.notice ? task.webhookId : ownId(task.id),
    "upstash-retried": String(task.attemptsEnded),
    "upstash-caller-ip": callerIP,
    "upstash-topic-name": topicName,
    "upstash-endpoint-name": endpointName,
    "upstash-schedule-id": scheduleIdOf(ownId(task.id)),
    "upstash-label": task.tags.join(","),
  };
  return Object.fromEntries(Object.entries(headers).filter((header): header is [string, string] => Boolean(header[1])));
}

/** Only its own status ends a message, and a wait that the answer asks for replaces the usual one. */
export function judgeMessage(outcome: Outcome, attempt: number, policy: RetryPolicy, nowMs: number): Verdict {
  if (outcome.kind !== "answered") return judge(outcome, attempt, policy, nowMs, Math.random);
  const header = (name: string): string => String(outcome.whole?.headers[name] ?? "").trim();
  if (outcome.status === DO_NOT_RETRY && header("upstash-nonretryable-error").toLowerCase() === "true")
    return { kind: "dead", reason: "refused" };
  const verdict = judge({ kind: "answered", status: 500 }, attempt, policy, nowMs, Math.random);
  const askedMs = WAIT_HEADERS.map(header)
    .map((text) => retryAfterMs(text, nowMs) || readDuration(text))
    .find((ms): ms is number => typeof ms === "number" && ms > 0);
  return verdict.kind === "retry" && askedMs ? { kind: "retry", waitMs: Math.min(askedMs, DAY_MS) } : verdict;
}

/** For the callback of a message that has ended, if it has one. */
export function answerToKeep({ spec }: Task, outcome: Outcome, { kind }: Verdict): string | undefined {
  const callback = kind === "succeeded" ? spec.onSuccess : kind === "dead" && spec.onFailure;
  if (!callback || outcome.kind !== "answered" || !outcome.whole) return undefined;
  const { headers, bytes } = outcome.whole;
  return JSON.stringify({
    header: qstashHeaders(headers),
    body: bytes?.toString("base64") ?? "",
  } satisfies QStashAnswer);
}

export function callbackJson(ended: Task, queue: Queue): string {
  const { spec, history, state } = ended;
  const answer: QStashAnswer = ended.response ? JSON.parse(ended.response) : { header: {}, body: "" };
  return JSON.stringify({
    status: history.at(-1)?.status ?? 0,
    ...answer,
    retried: Math.max(0, ended.attemptsEnded - 1),
    sourceMessageId: ownId(ended.id),
    dlqId: state === "dead" ? ownId(ended.id) : undefined,
    ...qstashSummary(ended),
    sourceHeader: qstashHeaders({ "content-type": spec.contentType, ...openHeaders(queue, spec.target)?.headers }),
    sourceBody: bodyOf(ended).toString("base64"),
  });
}
