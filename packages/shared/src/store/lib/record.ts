import {
  type Attempt,
  END_REASONS,
  type Spec,
  STATES,
  type State,
  scheduleIdOf,
  type Task,
} from "@belfry/shared/model";
import {
  DIGEST_LENGTH,
  EXPIRY,
  FIRST_MARK,
  FLAG,
  GROUP,
  GROUP_FLAG,
  HEAD,
  INLINE_BYTES,
  LET_GO,
  MARK,
  NONCE_LENGTH,
  OUTPUT,
  STATUS,
} from "./layout.ts";

const REASON_BY_CODE = [undefined, ...END_REASONS];

/** A large payload gets its own field, so that a change of state does not rewrite it. */
export const isLargePayload = (payload: string): boolean =>
  3 * payload.length > INLINE_BYTES && Buffer.byteLength(payload) > INLINE_BYTES;

/** The part of a record that no transition changes. `identity` is its nonce and its digest. */
export function encodeContent(identity: string, tags: string[], encodedSpec: string, payload: string): string {
  return `${identity}${tags.join("\n")}\0${encodedSpec}\0${payload}`;
}

/** `apart` is what is kept beside the record: a large payload, or a succeeded task's large result. */
export function decodeRecord(id: string, record: Buffer, apart?: Buffer | null): Task {
  const flags = HEAD.read.flags(record, 0);
  const runAtMs = HEAD.read.runAtMs(record, 0);
  const createdAtMs = HEAD.read.createdAtMs(record, 0);
  const stateCode = HEAD.read.stateCode(record, 0);
  const groupAt = HEAD.bytes + (flags & FLAG.hasExpiry ? EXPIRY.bytes : 0);
  const group = stateCode & MARK.inGroup ? decodeGroupPart(record, groupAt) : undefined;
  const statusAt = group?.endsAt ?? groupAt;
  const hasStatus = (flags & FLAG.hasStatus) !== 0;
  const historyBytes = hasStatus ? STATUS.read.historyBytes(record, statusAt) : 0;
  const outputAt = statusAt + (hasStatus ? STATUS.bytes + historyBytes : 0);
  const output = stateCode & MARK.hasOutput ? decodeOutputPart(record, outputAt) : undefined;
  const contentAt = output?.endsAt ?? outputAt;
  const state = STATES[(stateCode % FIRST_MARK) - 1] as State;
  const largeResult = state === "succeeded" ? apart?.toString() : undefined;
  const tagsAt = contentAt + NONCE_LENGTH + DIGEST_LENGTH;
  const specAt = nulFrom(record, tagsAt) + 1;
  const payloadAt = nulFrom(record, specAt) + 1;
  const lines = (from: number, to: number): string[] =>
    from === to ? [] : record.toString("utf8", from, to).split("\n");
  return {
    id,
    state,
    version: HEAD.read.version(record, 0),
    // An occurrence's whole identity is a hash of its queue, schedule and time.
    webhookId: scheduleIdOf(id)
      ? `msg_${record.toString("latin1", contentAt, tagsAt)}`
      : webhookIdOf(createdAtMs, record.toString("latin1", contentAt, contentAt + NONCE_LENGTH)),
    runAtMs,
    createdAtMs,
    dueAtMs: hasStatus ? STATUS.read.dueAtMs(record, statusAt) : runAtMs,
    letGoAtMs: group?.letGoAtMs,
    finishedAtMs: (hasStatus && STATUS.read.finishedAtMs(record, statusAt)) || undefined,
    attemptsEnded: hasStatus ? STATUS.read.attemptsEnded(record, statusAt) : 0,
    endReason: hasStatus ? REASON_BY_CODE[STATUS.read.endCode(record, statusAt)] : undefined,
    inAttempt: (flags & FLAG.inAttempt) !== 0,
    cancelAsked: (flags & FLAG.cancelAsked) !== 0,
    awaitsReplacedAttempt: hasStatus && STATUS.read.blockedUntilMs(record, statusAt) > 0,
    history: lines(outputAt - historyBytes, outputAt).map(decodeAttempt),
    isSnoozed: (stateCode & MARK.isSnoozed) !== 0,
    changedBy: output?.changedBy,
    progress: output?.progress,
    result: largeResult ?? output?.result,
    tags: lines(tagsAt, specAt - 1),
    spec: specAt + 1 === payloadAt ? {} : decodeSpec(record.toString("utf8", specAt, payloadAt - 1)),
    payload: apart && !largeResult ? apart : record.subarray(payloadAt),
    payloadApart: (flags & FLAG.payloadApart) !== 0,
    closesId: (flags & FLAG.closesId) !== 0,
    payloadOmitted: (flags & FLAG.payloadOmitted) !== 0,
  };
}

function decodeGroupPart(record: Buffer, at: number): { letGoAtMs?: number; endsAt: number } {
  const flags = GROUP.read.groupFlags(record, at);
  const letGoAtMs = flags & GROUP_FLAG.hasLetGo ? LET_GO.read.letGoAtMs(record, at + GROUP.bytes) : undefined;
  return {
    letGoAtMs: flags & GROUP_FLAG.isLinedUp ? Number.POSITIVE_INFINITY : letGoAtMs,
    endsAt: at + GROUP.bytes + (letGoAtMs === undefined ? 0 : LET_GO.bytes),
  };
}

function decodeOutputPart(
  record: Buffer,
  at: number,
): Pick<Task, "changedBy" | "progress" | "result"> & { endsAt: number } {
  const progressAt = at + OUTPUT.bytes + OUTPUT.read.changeBytes(record, at);
  const [action, atMs, key] = JSON.parse(record.toString("utf8", at + OUTPUT.bytes, progressAt) || "[]");
  const resultAt = progressAt + OUTPUT.read.progressBytes(record, at);
  const endsAt = resultAt + OUTPUT.read.resultBytes(record, at);
  return {
    changedBy: action && { action, atMs, key },
    progress: record.toString("utf8", progressAt, resultAt) || undefined,
    result: record.toString("utf8", resultAt, endsAt) || undefined,
    endsAt,
  };
}

const nulFrom = (record: Buffer, at: number): number => (record[at] === 0 ? at : record.indexOf(0, at));

/** With the time in it, two tasks could share one only if they were made in the same millisecond. */
function webhookIdOf(createdAtMs: number, nonce: string): string {
  // In two halves, because small integers print several times faster.
  const low = createdAtMs % 36 ** 4;
  return `msg_${((createdAtMs - low) / 36 ** 4).toString(36)}${low.toString(36).padStart(4, "0")}${nonce}`;
}

/** JSON, except for the two commonest specs: an empty one is empty, and a bare URL is itself. */
export function encodeSpec(spec: Spec): string {
  if (Object.values(spec).every((value) => value === undefined)) return "";
  const json = JSON.stringify(spec);
  const url = spec.target && "url" in spec.target ? spec.target.url : undefined;
  return json === `{"target":{"url":"${url}"}}` ? (url as string) : json;
}

export function decodeSpec(text: string): Spec {
  return text.startsWith("{") ? JSON.parse(text) : { target: { url: text } };
}

export function encodeAttempt({ startedAtMs, durationMs, status, error, response }: Attempt): string {
  return JSON.stringify(error ? [startedAtMs, durationMs, status, error, response] : [startedAtMs, durationMs, status]);
}

function decodeAttempt(line: string): Attempt {
  const [startedAtMs, durationMs, status, error, response] = JSON.parse(line);
  return { startedAtMs, durationMs, status: status ?? undefined, error, response: response ?? undefined };
}

/** The ended task that a notice reports. Its id is what follows `belfry:<kind>:<version>:` in the notice's. */
export function decodeNoticed(notice: Task): Task {
  return decodeRecord(notice.id.split(":").slice(3).join(":"), notice.payload);
}
