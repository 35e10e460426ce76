import { Problem } from "@belfry/shared/input";
import { isoTime } from "@belfry/shared/model";
import { counter, matchesPattern } from "@belfry/shared/platform";
import { ACCESS_LEVELS, type Access, type ApiKey } from "@belfry/shared/store";

/** With authentication off, everybody is the admin. */
export type Caller = "admin" | ApiKey;

/** One with no key, on a route that needs none. */
export const STRANGER: Caller = { id: "", name: "", queues: [], access: "read", secretHash: "", createdAtMs: 0 };

export const timeOf = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : isoTime(ms));

/** As replies and the audit trail show them. */
export const limitsOf = ({ expiresAtMs, quota }: ApiKey) => ({ expiresAt: timeOf(expiresAtMs), quota });

type Limit = keyof NonNullable<ApiKey["quota"]>;

const refusals = counter("belfry_quota_refusals_total", "Requests that met a limit of their key.", {
  quota: ["tasks", "queues", "rate"],
});

export function quotaExceeded(quota: Limit, allowed: string, retryAfterMs?: number): Problem {
  refusals.inc({ quota });
  return new Problem("quota_exceeded", `This key's quota allows ${allowed}`, { retryAfterMs });
}

export function maySee(caller: Caller, queue: string): boolean {
  return caller === "admin" || caller.queues.some((pattern) => matchesPattern(pattern, queue));
}

export function refuseCaller(caller: Caller, needed: Access | "admin", queue: string | undefined): Problem | undefined {
  if (caller === "admin") return undefined;
  if (needed === "admin") return new Problem("forbidden", "Only the admin key may do this.");
  if (queue !== undefined && !maySee(caller, queue)) {
    return new Problem("forbidden", `This key covers only the queues ${caller.queues.join(", ")}.`);
  }
  if (ACCESS_LEVELS.indexOf(caller.access) >= ACCESS_LEVELS.indexOf(needed)) return undefined;
  return new Problem("forbidden", `This needs a key with "${needed}" access, and this one has "${caller.access}".`);
}
