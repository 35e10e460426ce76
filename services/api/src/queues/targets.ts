// The targets of queues and groups, which may have credentials.
import { badField } from "@belfry/shared/input";
import { MASK, maskTarget, type Target } from "@belfry/shared/model";
import type { TargetGuard } from "@belfry/shared/platform";
import { type Caller, refuseCaller } from "../access/caller.ts";

export async function refuseUnusable(guard: TargetGuard, path: string, target: Target, allowed?: string[]) {
  const refusal = await guard.refusal(target, allowed);
  if (refusal) throw badField(path, refusal);
  const url = "url" in target && target.oauth2?.tokenUrl;
  const ofEndpoint = url && ((await guard.refusal({ url }, allowed)) ?? (await guard.refusalOfSecrets(url))?.message);
  if (ofEndpoint) throw badField(`${path}.oauth2.tokenUrl`, ofEndpoint);
}

/** A URL's path or query may be its secret, as with a chat's hook. So may a further field for a token endpoint. */
function forReaders(given: Target | undefined): Target | undefined {
  const target = maskTarget(given);
  if (!target || "topic" in target) return target;
  const { url, oauth2 } = target;
  const params = oauth2?.params && Object.fromEntries(Object.keys(oauth2.params).map((name) => [name, MASK]));
  return {
    ...target,
    url: new URL(url).origin,
    oauth2: oauth2 && { ...oauth2, tokenUrl: new URL(oauth2.tokenUrl).origin, params },
  };
}

export const targetViewer = (caller: Caller, queue: string): typeof maskTarget =>
  refuseCaller(caller, "manage", queue) ? forReaders : maskTarget;
