import { sharedScript } from "../../runtime/index.ts";
import type { Lease } from "../dispatch/finish.ts";

export interface Extension extends Lease {
  leaseMs: number;
  /** The lease ends no later. */
  openUntilMs?: number;
  /** JSON text. */
  progress?: string;
}

export interface Extended {
  leaseUntilMs: number;
  cancelRequested: boolean;
}

/** Answers false for an attempt that is over. */
export const extend = sharedScript<Extension[], (Extended | false)[]>("extend", { acknowledges: true });
