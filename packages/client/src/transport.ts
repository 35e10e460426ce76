import { BelfryError, ConnectionError, type Problem } from "./errors.ts";
import { bodyOf, refuseInvalid } from "./json.ts";
import { listing } from "./listing.ts";
import type { Listing } from "./types.ts";
import { jittered, wait } from "./wait.ts";

export interface Options {
  /** http://127.0.0.1:8080 by default. */
  url?: string;
  apiKey?: string;
  /** For each try. 30,000 by default. */
  timeoutMs?: number;
  /** How often a request that is safe to repeat is sent again. 6 by default, over about 10 s. */
  retries?: number;
  /** How many items a list asks for at a time. 500 by default. */
  pageSize?: number;
  /** Ends every request and every wait between tries. */
  signal?: AbortSignal;
  /** Reads replies in place of JSON.parse, which rounds long numbers in payloads. */
  parse?(text: string): unknown;
  fetch?: typeof fetch;
}

export interface Call {
  query?: object;
  /** Fields, or JSON text. */
  body?: object | string;
  headers?: Record<string, string | undefined>;
  /** A second one changes nothing more. True by default only for a GET. */
  repeatable?: boolean;
  /** The reply has no payloads, and so no need of the `parse` option. */
  isPlain?: boolean;
  /** In place of the option. */
  retries?: number;
  /** How long the api may keep it waiting on purpose. That is added to the timeout. */
  waitMs?: number;
  /** Ends this call, as the option ends all. */
  signal?: AbortSignal;
}

interface Outgoing {
  url: string;
  request: RequestInit;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

/** A path with its values percent-encoded. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // A URL would drop these, and name the queue or the list in place of the item.
  const unnameable = values.findIndex(
    (value) => value === undefined || value === null || /^\.{0,2}$/.test(String(value)),
  );
  if (unnameable >= 0) throw new TypeError(`${JSON.stringify(values[unnameable])} is not a name or an id.`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function queryOf(fields: object): string {
  refuseInvalid(fields);
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat())
      query.append(name, value instanceof Date ? value.toISOString() : String(value));
  }
  return query.size > 0 ? `?${query}` : "";
}

const causeOf = (error: unknown): { code?: string; message?: string } =>
  (error as { cause?: Error }).cause ?? (error as Error);

const either = (one?: AbortSignal, other?: AbortSignal): AbortSignal | undefined =>
  one && other ? AbortSignal.any([one, other]) : (one ?? other);

const OVERLOAD_PATIENCE_MS = 10 * 60_000;
/** A caller whose rate has no room for longer than this would rather know. */
const LONGEST_RATE_WAIT_MS = 60_000;

const isOverloaded = (outcome: unknown): boolean => outcome instanceof BelfryError && outcome.code === "overloaded";

export class Transport {
  readonly retries: number;
  readonly #options: Options;
  readonly #url: string;

  constructor(options: Options) {
    this.#options = options;
    this.#url = new URL(options.url ?? "http://127.0.0.1:8080").href.replace(/\/$/, "");
    this.retries = options.retries ?? 6;
  }

  async json<Reply>(method: string, route: string, call: Call = {}): Promise<Reply> {
    const text = await this.text(method, route, call);
    if (!text.startsWith("{")) throw new ConnectionError(`${this.#url} did not answer as Belfry does.`);
    return ((!call.isPlain && this.#options.parse) || JSON.parse)(text);
  }

  async text(method: string, route: string, call: Call = {}): Promise<string> {
    const { query = {}, body, headers, repeatable = method === "GET", retries = this.retries, waitMs = 0 } = call;
    const { apiKey, timeoutMs = 30_000 } = this.#options;
    const signal = either(call.signal, this.#options.signal);
    const url = this.#url + route + queryOf(query);
    const given = {
      authorization: apiKey && `Bearer ${apiKey}`,
      "content-type": body && "application/json",
      ...headers,
    };
    const request = {
      method,
      body: typeof body === "object" ? bodyOf(body) : body,
      headers: Object.entries(given).filter((entry): entry is [string, string] => Boolean(entry[1])),
    };
    for (let tries = 0; ; tries++) {
      const outcome = await this.#tryUntilThereIsRoom({ url, request, timeoutMs: timeoutMs + waitMs, signal }, retries);
      if (typeof outcome === "string") return outcome;
      const wasNeverSent = outcome.cause !== undefined && causeOf(outcome.cause).code === "ECONNREFUSED";
      const mayPass = outcome instanceof ConnectionError || (outcome.status === 503 && !isOverloaded(outcome));
      if (tries >= retries || !(wasNeverSent || (repeatable && mayPass))) throw outcome;
      await this.backOff(tries, signal);
    }
  }

  /** For a route that pages and takes a `limit`. */
  pages<Item>(route: string, query: object = {}): Listing<Item> {
    return listing((from) =>
      this.json("GET", route, { query: { limit: this.#options.pageSize ?? 500, ...query, ...from } }),
    );
  }

  backOff(tries: number, signal = this.#options.signal): Promise<void> {
    return wait(jittered(Math.min(250 * 2 ** tries, 5000)), signal);
  }

  /** An api that is overloaded, or that holds a key to its rate, has stored nothing. So any request may wait for it. */
  async #tryUntilThereIsRoom(outgoing: Outgoing, retries: number): Promise<string | BelfryError | ConnectionError> {
    const giveUpAtMs = performance.now() + (retries > 0 ? OVERLOAD_PATIENCE_MS : 0);
    for (let waitMs = 2000; ; waitMs = Math.min(2 * waitMs, 30_000)) {
      const outcome = await this.#try(outgoing);
      const askedMs = (outcome as BelfryError).retryAfterMs ?? Number.POSITIVE_INFINITY;
      const mayWait = isOverloaded(outcome) || askedMs <= LONGEST_RATE_WAIT_MS;
      if (!mayWait || performance.now() >= giveUpAtMs) return outcome;
      await wait(isOverloaded(outcome) ? jittered(waitMs) : askedMs, outgoing.signal);
    }
  }

  async #try({ url, request, timeoutMs, signal }: Outgoing): Promise<string | BelfryError | ConnectionError> {
    const { fetch: send = fetch } = this.#options;
    // Not `AbortSignal.timeout`: inside `any`, Node 20 may collect it as garbage before it fires.
    const outOfTime = new AbortController();
    const timer = setTimeout(() => outOfTime.abort(new Error(`it took over ${timeoutMs} ms`)), timeoutMs);
    try {
      // A redirect would turn a POST into a GET, and so seem to succeed.
      const reply = await send(url, { ...request, redirect: "manual", signal: either(outOfTime.signal, signal) });
      const text = await reply.text();
      if (reply.ok) return text;
      if (reply.headers.get("content-type")?.includes("problem+json"))
        return new BelfryError(JSON.parse(text) as Problem);
      return new ConnectionError(`${this.#url} answered ${reply.status}, and not as Belfry does.`);
    } catch (cause) {
      signal?.throwIfAborted();
      const { code, message } = causeOf(cause);
      return new ConnectionError(`No answer from ${this.#url}: ${message || code}.`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}
