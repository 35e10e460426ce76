import type { IncomingHttpHeaders } from "node:http";
import { Problem } from "@belfry/shared/input";
import { isLoopback, parseAddress } from "@belfry/shared/platform";

/**
 * Keeps web pages away from an api that has no key. A page can post to loopback, which its Origin gives away, or
 * point its own name there, which the Host gives away.
 */
export function refuseForeign({ host, origin }: IncomingHttpHeaders, allowedHosts: string[]): Problem | undefined {
  const name = host === undefined ? "localhost" : parseAddress(host, 80)?.host.toLowerCase();
  if (name === undefined || !(isLoopback(name) || allowedHosts.includes(name))) {
    return new Problem(
      "foreign_origin",
      "With no admin key, this api answers only to a Host of localhost. Set BELFRY_ADMIN_KEY, or add the name to BELFRY_ALLOWED_HOSTS.",
    );
  }
  if (origin === undefined || URL.parse(origin)?.host === host?.toLowerCase()) return undefined;
  return new Problem(
    "foreign_origin",
    "With no admin key, this api refuses requests from other sites' pages. Set BELFRY_ADMIN_KEY.",
  );
}
