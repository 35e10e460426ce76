import { END_REASONS, STALL_MS, STATES } from "@belfry/shared/model";

/*
 * A task's record, as it is stored. record.ts reads it through these parts, and Lua through a module made from them.
 *
 *   head | expiry? | group, let go? | status, history? | output, change, progress, result? | nonce, digest, tags, NUL, spec, NUL, payload
 *
 * Flags and marks say which parts are there. The last stretch is the content, which no transition changes.
 */

export const VERSION_LENGTH = 8;
export const TOKEN_LENGTH = 8;
export const NONCE_LENGTH = 10;
export const DIGEST_LENGTH = 10;
/** A larger payload or result is kept beside the record. */
export const INLINE_BYTES = 1024;

export const FLAG = {
  hasExpiry: 1,
  hasStatus: 2,
  payloadApart: 4,
  payloadOmitted: 8,
  moved: 16,
  inAttempt: 32,
  cancelAsked: 64,
  // By a final cancel.
  closesId: 128,
} as const;

/** The code of a state is below this. */
export const FIRST_MARK = 8;

/** Added to the code of the state. */
export const MARK = {
  // Its last attempt was ended by a report with that attempt's token.
  isReported: 8,
  isSnoozed: 16,
  hasOutput: 32,
  // Its attempt is held by the user's code.
  isOpen: 64,
  inGroup: 128,
} as const;

export const GROUP_FLAG = {
  hasLetGo: 1,
  isLinedUp: 2,
  // It has started, and the rest of its group waits for it.
  staysFirst: 4,
  // It counts against its group's concurrency.
  takesSlot: 8,
} as const;

export const HEAD = part({
  stateCode: unsigned(1),
  flags: unsigned(1),
  version: text(VERSION_LENGTH),
  runAtMs: unsigned(6),
  createdAtMs: unsigned(6),
});

export const EXPIRY = part({ expiresAfterMs: unsigned(6) });

export const GROUP = part({ groupFlags: unsigned(1), turn: unsigned(5) });
export const LET_GO = part({ letGoAtMs: unsigned(6) });

/** Most stored tasks have only ever waited, and pay nothing for this part. */
export const STATUS = part({
  dueAtMs: unsigned(6),
  finishedAtMs: unsigned(6),
  // Set by a redrive, which starts the time to expiry again.
  expiryFromMs: unsigned(6),
  // The lease of an attempt that was running when this task replaced its own. `token` is then that attempt's.
  blockedUntilMs: unsigned(6),
  attemptsEnded: unsigned(4),
  interruptions: unsigned(1),
  endCode: unsigned(1),
  token: text(TOKEN_LENGTH),
  historyBytes: unsigned(2),
});

/**
 * Who last changed the task, and what an open attempt has reported. A large result is not here: it takes the place of
 * the large payload, which a succeeded task drops.
 */
export const OUTPUT = part({ changeBytes: unsigned(2), progressBytes: unsigned(2), resultBytes: unsigned(3) });

interface Field<Value> {
  bytes: number;
  /** For Lua's `struct`. */
  format: string;
  readerAt(offset: number): Reader<Value>;
}

type Reader<Value> = (record: Buffer, partAt: number) => Value;

interface Part<Fields> {
  bytes: number;
  read: { [Name in keyof Fields]: Fields[Name] extends Field<infer Value> ? Reader<Value> : never };
  /** A table with `read(bytes, at, into)`, which answers where the part ends, and `write(from)`. */
  lua: string;
}

function unsigned(bytes: number): Field<number> {
  return { bytes, format: `I${bytes}`, readerAt: (offset) => (record, at) => record.readUIntBE(at + offset, bytes) };
}

function text(bytes: number): Field<string> {
  const readerAt: Field<string>["readerAt"] = (offset) => (record, at) =>
    record.toString("latin1", at + offset, at + offset + bytes);
  return { bytes, format: `c${bytes}`, readerAt };
}

function part<Fields extends Record<string, Field<unknown>>>(fields: Fields): Part<Fields> {
  let bytes = 0;
  let format = ">";
  const read: Record<string, Reader<unknown>> = {};
  for (const [name, field] of Object.entries(fields)) {
    read[name] = field.readerAt(bytes);
    bytes += field.bytes;
    format += field.format;
  }
  const list = Object.keys(fields).map((name) => `t.${name}`);
  const lua = `{
    read = function(bytes, at, t) ${list}, at = struct.unpack("${format}", bytes, at) return at end,
    write = function(t) return struct.pack("${format}", ${list}) end,
  }`;
  return { bytes, read: read as Part<Fields>["read"], lua };
}

const luaTable = (entries: [string, unknown][]): string => `{ ${entries.map((entry) => entry.join(" = "))} }`;

/** From a word to its number, and back. */
const luaBothWays = (entries: [string, number][]): string =>
  luaTable([...entries, ...entries.map(([word, number]): [string, string] => [`[${number}]`, `"${word}"`])]);

/** Codes count from 1. */
const luaCodes = (words: readonly string[]): string => luaBothWays(words.map((word, index) => [word, index + 1]));

/** The Lua module `layout`. */
export const LAYOUT_LUA = `return ${luaTable([
  ["head", HEAD.lua],
  ["expiry", EXPIRY.lua],
  ["group", GROUP.lua],
  ["letGo", LET_GO.lua],
  ["status", STATUS.lua],
  ["output", OUTPUT.lua],
  ["flag", luaBothWays(Object.entries(FLAG))],
  ["groupFlag", luaBothWays(Object.entries(GROUP_FLAG))],
  ["mark", luaBothWays(Object.entries(MARK))],
  ["FIRST_MARK", FIRST_MARK],
  ["INLINE_BYTES", INLINE_BYTES],
  ["states", luaCodes(STATES)],
  ["endReasons", luaCodes(END_REASONS)],
  ["NONCE_LENGTH", NONCE_LENGTH],
  ["DIGEST_LENGTH", DIGEST_LENGTH],
  ["STALL_MS", STALL_MS],
])}`;
