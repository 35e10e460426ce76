import { aborted } from "@belfry/shared/platform";

export interface Assignment {
  owned: number[];
  /** The owned partitions, and any that may have no owner. In the others, a poller only makes the visits that are missed. */
  polled: number[];
}

export interface Candidate {
  id: string;
  /** While this is false, it should own nothing. */
  isFit(): boolean;
  assign(assignment: Assignment): void;
  /** After each turn with etcd. */
  noteTurn(hasSucceeded: boolean): void;
}

/** Tells a poller its partitions, again and again, until `signal` aborts; then hands them over. */
export type Ownership = (poller: Candidate, signal: AbortSignal) => Promise<void>;

export function soleOwnership(partitions: number[]): Ownership {
  return ({ assign }, signal) => {
    assign({ owned: partitions, polled: partitions });
    return aborted(signal);
  };
}
