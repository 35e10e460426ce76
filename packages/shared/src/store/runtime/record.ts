// Reads a task's record, and makes the parts of it that scripts take as they are. record.lua says what a record holds.
import { type Attempt, type Spec, type State, scheduleIdOf, type Task } from "@belfry/shared/model";
import * as stored from "./constants.ts";

const { FLAG, GROUP_FLAG, INLINE_BYTES, MARK } = stored;

/** A pushed task has no result, and keeps an answer in that place. No JSON begins like this. */
export const RESPONSE_MARK = ">";

class Reader {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  number(length: number): number {
    this.at += length;
    return this.#bytes.readUIntBE(this.at - length, length);
  }

  text(length: number): string {
    this.at += length;
    return length === 0 ? "" : this.#bytes.toString("utf8", this.at - length, this.at);
  }

  upToNul(): string {
    const text = this.#bytes[this.at] === 0 ? "" : this.text(this.#bytes.indexOf(0, this.at) - this.at);
    this.at++;
    return text;
  }
}

const linesOf = (text: string): string[] => (text === "" ? [] : text.split("\n"));

/** A large payload gets its own field, so that a change of state does not rewrite it. */
export const isLargePayload = (payload: string): boolean =>
  3 * payload.length > INLINE_BYTES && Buffer.byteLength(payload) > INLINE_BYTES;

/** The part of a record that no transition changes. `identity` is its nonce and its digest. */
export function encodeContent(identity: string, tags: string[], encodedSpec: string, payload: string): string {
  return `${identity}${tags.join("\n")}\0${encodedSpec}\0${payload}`;
}

/** What `encodeContent` has after the identity. A schedule's record ends in the same. */
export function decodeContent(record: Buffer, at: number): Pick<Task, "tags" | "spec" | "payload"> {
  const read = new Reader(record);
  read.at = at;
  return { tags: linesOf(read.upToNul()), spec: decodeSpec(read.upToNul()), payload: record.subarray(read.at) };
}

/** `apart` is what is kept beside the record: a large payload, or a succeeded task's large result. */
export function decodeRecord(id: string, record: Buffer, apart?: Buffer | null): Task {
  const read = new Reader(record);
  const extension = record[0] === 0 ? JSON.parse(read.text(read.number(3))) : undefined;
  const [marks, flags, version] = [read.number(1), read.number(1), read.text(stored.VERSION_LENGTH)];
  const [runAtMs, createdAtMs] = [read.number(6), read.number(6)];
  if (flags & FLAG.hasExpiry) read.number(6);
  const [groupFlags] = marks & MARK.inGroup ? [read.number(1), read.number(5)] : [0];
  const letGoAtMs = groupFlags & GROUP_FLAG.hasLetGo ? read.number(6) : undefined;
  const status = flags & FLAG.hasStatus ? readStatus(read) : undefined;
  const output = marks & MARK.hasOutput ? readOutput(read) : undefined;
  const identity = read.text(stored.NONCE_LENGTH + stored.DIGEST_LENGTH);
  const { tags, spec, payload } = decodeContent(record, read.at);
  const state = stored.STATES[(marks % MARK.isReported) - 1] as State;
  const largeResult = state === "succeeded" && !extension?.isPayloadKept ? apart?.toString() : undefined;
  const result = largeResult ?? output?.result;
  const isResponse = result?.startsWith(RESPONSE_MARK);
  return {
    id,
    state,
    version,
    // An occurrence's whole identity is a hash of its queue, schedule and time.
    webhookId: scheduleIdOf(id) ? `msg_${identity}` : webhookIdOf(createdAtMs, identity.slice(0, stored.NONCE_LENGTH)),
    runAtMs,
    createdAtMs,
    dueAtMs: status?.dueAtMs ?? runAtMs,
    priority: extension?.priority,
    heldUntilMs: extension?.opensAtMs ?? extension?.waitsUntilMs,
    freeFromMs: extension?.freeFromMs,
    after: extension?.after,
    watches: extension?.watches,
    rides: extension?.rides,
    waitsOn: groupFlags & GROUP_FLAG.isInLine ? "group" : extension?.waitsOn,
    staysFirst: (groupFlags & GROUP_FLAG.staysFirst) !== 0 || undefined,
    letGoAtMs,
    finishedAtMs: status?.finishedAtMs || undefined,
    attemptsEnded: status?.attemptsEnded ?? 0,
    endReason: status?.endReason,
    inAttempt: (flags & FLAG.inAttempt) !== 0,
    cancelAsked: (flags & FLAG.cancelAsked) !== 0,
    blockedUntilMs: status?.blockedUntilMs || undefined,
    history: status?.history ?? [],
    isSnoozed: (marks & MARK.isSnoozed) !== 0,
    changedBy: output?.changedBy,
    progress: output?.progress,
    result: isResponse ? undefined : result,
    response: isResponse ? result?.slice(RESPONSE_MARK.length) : undefined,
    tags,
    spec,
    payload: apart && !largeResult ? apart : payload,
    payloadApart: (flags & FLAG.payloadApart) !== 0,
    closesId: (flags & FLAG.closesId) !== 0,
    payloadOmitted: (flags & FLAG.payloadOmitted) !== 0,
  };
}

function readStatus(read: Reader) {
  const [dueAtMs, finishedAtMs, , blockedUntilMs] = [read.number(6), read.number(6), read.number(6), read.number(6)];
  const [attemptsEnded, , endReason] = [read.number(4), read.number(1), stored.END_REASONS[read.number(1) - 1]];
  read.at += stored.TOKEN_LENGTH;
  const history = linesOf(read.text(read.number(2))).map(decodeAttempt);
  return { dueAtMs, finishedAtMs, blockedUntilMs, attemptsEnded, endReason, history };
}

function readOutput(read: Reader): Pick<Task, "changedBy" | "progress" | "result"> {
  const lengths = [read.number(2), read.number(2), read.number(3)];
  const [change = "[]", progress, result] = lengths.map((length) => read.text(length) || undefined);
  const [action, atMs, key] = JSON.parse(change);
  return { changedBy: action && { action, atMs, key }, progress, result };
}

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

function decodeSpec(text: string): Spec {
  if (text === "") return {};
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
