import { limits, MINUTE_MS, type OAuth2, type Tls } from "@belfry/shared/model";
import { counter, sleep } from "@belfry/shared/platform";
import { LRUCache } from "lru-cache";
import type { Connections } from "./connections.ts";
import { digestOf } from "./digest.ts";
import { type Login, requestToken } from "./token-request.ts";

/** An endpoint that fails, or a target that refuses every token, must not get a request for each attempt. */
const BETWEEN_REQUESTS_MS = 1000;
/** Providers count the tokens that they grant. So while one after another is refused, the time between them doubles. */
const MOST_BETWEEN_TOKENS_MS = 5 * MINUTE_MS;
/** Shares of a token's life. Between the two it is still sent, while the next is fetched. */
const RENEW_FROM = 0.7;
const SEND_UNTIL = 0.9;

const requests = counter("belfry_token_requests_total", "Times that a worker asked for an OAuth2 token.", {
  outcome: ["granted", "failed"],
});

/** The tokens of one set of credentials. */
export class TokenSource {
  readonly #request: (first?: Login) => ReturnType<typeof requestToken>;
  #current: { token: string; renewFromMs: number; untilMs: number; isRefused?: boolean } | undefined;
  #betweenTokensMs = BETWEEN_REQUESTS_MS;
  #fetching: Promise<string> | undefined;
  #askedAtMs = Number.NEGATIVE_INFINITY;
  #login: Login | undefined;

  constructor(request: (first?: Login) => ReturnType<typeof requestToken>) {
    this.#request = request;
  }

  get(): string | Promise<string> {
    const [current, nowMs] = [this.#current, performance.now()];
    if (current && nowMs < current.renewFromMs) return current.token;
    this.#fetching ??= this.#fetch().finally(() => {
      this.#fetching = undefined;
    });
    if (!current || nowMs >= current.untilMs) return this.#fetching;
    this.#fetching.catch(() => undefined);
    return current.token;
  }

  /** A target has refused it. It is still sent until the next may be asked for, since the fault may be the target's. */
  discard(token: string): void {
    if (this.#current?.token !== token || this.#current.isRefused) return;
    if (performance.now() > this.#askedAtMs + MOST_BETWEEN_TOKENS_MS) this.#betweenTokensMs = BETWEEN_REQUESTS_MS;
    // `#fetch` waits out the rest.
    const untilMs = Math.min(this.#askedAtMs + this.#betweenTokensMs - BETWEEN_REQUESTS_MS, this.#current.untilMs);
    this.#current = { token, renewFromMs: untilMs, untilMs, isRefused: true };
    this.#betweenTokensMs = Math.min(2 * this.#betweenTokensMs, MOST_BETWEEN_TOKENS_MS);
  }

  async #fetch(): Promise<string> {
    const waitMs = this.#askedAtMs + BETWEEN_REQUESTS_MS - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    const atMs = performance.now();
    this.#askedAtMs = atMs;
    const { token, lifeMs, login } = await this.#request(this.#login).catch((error) => {
      requests.inc({ outcome: "failed" });
      throw error;
    });
    requests.inc({ outcome: "granted" });
    this.#login = login;
    this.#current = { token, renewFromMs: atMs + RENEW_FROM * lifeMs, untilMs: atMs + SEND_UNTIL * lifeMs };
    return token;
  }
}

/** Only targets whose credentials are all the same share a token. */
export function tokenSources(connections: Connections): (oauth2: OAuth2, tls?: Tls, allowed?: string[]) => TokenSource {
  const sources = new LRUCache<string, TokenSource>({ max: limits.queues });
  return (oauth2, tls, allowed) => {
    const key = [oauth2, tls, allowed].map((part) => part && digestOf(part)).join();
    const source =
      sources.get(key) ?? new TokenSource((first) => requestToken(connections, oauth2, { tls, allowed }, first));
    sources.set(key, source);
    return source;
  };
}
