export { Belfry } from "./belfry.ts";
export { BatchError, BelfryError, ConnectionError, type ErrorCode, type ItemResult } from "./errors.ts";
export { RawJson } from "./json.ts";
export { handleOnce, type OnceStore } from "./once.ts";
export type { QueueClient } from "./queue.ts";
export type { Options } from "./transport.ts";
export type * from "./types.ts";
export { type Delivery, SignatureError, verify } from "./verify.ts";
export { GiveUp, type Handler, type HandlerContext, Snooze, type WorkOptions } from "./work/handler.ts";
