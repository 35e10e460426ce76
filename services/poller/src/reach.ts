import type { Member, Membership } from "@belfry/shared/store";

/** Longer than a server's election of a new leader. */
const AWAY_AFTER_MS = 2000;

type Reaches = NonNullable<Member["reaches"]>;

/** Tells operators which servers a poller reaches. */
export class Reach {
  readonly #membership: Membership;
  readonly #failingSinceMs: { [Server in keyof Reaches]?: number } = {};
  #reaches: Reaches = {};

  constructor(membership: Membership) {
    this.#membership = membership;
  }

  note(server: keyof Reaches, hasAnswered: boolean): void {
    const nowMs = performance.now();
    const sinceMs = hasAnswered ? undefined : (this.#failingSinceMs[server] ?? nowMs);
    this.#failingSinceMs[server] = sinceMs;
    const isUnsure = sinceMs !== undefined && nowMs - sinceMs < AWAY_AFTER_MS;
    if (isUnsure || this.#reaches[server] === hasAnswered) return;
    this.#reaches = { ...this.#reaches, [server]: hasAnswered };
    this.#membership.announce({ reaches: this.#reaches });
  }
}
