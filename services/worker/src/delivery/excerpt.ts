import { unescape as decodeLeniently } from "node:querystring";
import { limits, MASK } from "@belfry/shared/model";

const EXCERPT_LENGTH = 256;
/** Shorter values, such as "1", would blank out ordinary text, and guard nothing. */
const SHORTEST_SECRET = 4;

/** The parts of a URL that a key below `manage` may not see. Error pages often echo them. */
export function secretsIn(url: string): string[] {
  const { pathname, search } = new URL(url);
  // Shorter parts of a path are words, such as "orders".
  const longParts = (pathname.match(/[^/]{12,}/g) ?? []).flatMap((part) => [part, decodeLeniently(part)]);
  return [pathname, ...longParts, search.slice(1), ...new URLSearchParams(search).values()];
}

/** The start of a failed reply, for the task's history. */
export const excerptOf = (text: string, hidden: string[]): string | undefined =>
  masked(text, hidden).slice(0, EXCERPT_LENGTH).toWellFormed() || undefined;

/** The start of a good one. A character that the limit cuts is left out. */
export const responseOf = (text: string, hidden: string[]): string =>
  new TextDecoder().decode(Buffer.from(masked(text, hidden)).subarray(0, limits.resultBytes), { stream: true });

/** Answers often echo the request's headers, so `hidden` go. */
function masked(text: string, hidden: string[]): string {
  // "Bearer abc" may come back as just "abc", and either may come back escaped.
  const secrets = hidden
    .flatMap((value) => [value, ...value.split(/[ ;,]+/).slice(1)])
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      value.replaceAll("/", "\\/"),
      encodeURIComponent(value),
      String(new URLSearchParams({ "": value })).slice(1),
    ])
    .filter((value) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}
