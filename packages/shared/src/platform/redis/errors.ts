import { messageOf } from "../errors.ts";

/** Redis did not answer, or too few replicas did. The write may or may not have happened. */
export class StoreUnavailable extends Error {}

/** The store is at its limit, and takes no new work. All else goes on. */
export class StoreFull extends Error {}

/** Kvrocks's disk has no room at all, so nothing can be written. */
export class DiskFull extends StoreUnavailable {}

const PASSING =
  /^(LOADING|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|MOVED|ASK|BUSY|NOREPLICAS|MISCONF|UNBLOCKED|NOAUTH|WRONGPASS)\b|cannot be used with replica|readonly replica|read only slave/;

/** Sorts what ioredis threw into an outage, a full store, or a bug. It drops the command's arguments, which hold secrets. */
export function classify(error: unknown): Error {
  if (error instanceof StoreUnavailable || error instanceof StoreFull) return error;
  const message = messageOf(error);
  const isReply = error instanceof Error && error.name === "ReplyError";
  if (!isReply || PASSING.test(message)) return new StoreUnavailable(message);
  return message.startsWith("OOM") ? new StoreFull(message) : new Error(message);
}
