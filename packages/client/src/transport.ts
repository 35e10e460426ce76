import { BelfryError, ConnectionError, type Problem } from "./errors.ts";
import { bodyOf, refuseInvalid } from "./json.ts";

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

const OVERLOAD_PATIENCE_MS = 10 * 60_000;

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

  async text(
    method: string,
    route: string,
    { query = {}, body, headers, repeatable = method === "GET" }: Call = {},
  ): Promise<string> {
    const { apiKey } = this.#options;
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
      const outcome = await this.#tryUntilThereIsRoom(url, request);
      if (typeof outcome === "string") return outcome;
      const wasNeverSent = outcome.cause !== undefined && causeOf(outcome.cause).code === "ECONNREFUSED";
      const mayPass = outcome instanceof ConnectionError || (outcome.status === 503 && !isOverloaded(outcome));
      if (tries >= this.retries || !(wasNeverSent || (repeatable && mayPass))) throw outcome;
      await this.backOff(tries);
    }
  }

  async *pages<Item>(route: string, query: object = {}): AsyncGenerator<Item> {
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page: { items: Item[]; nextCursor: string | null } = await this.json("GET", route, {
        query: { limit: this.#options.pageSize ?? 500, ...query, cursor },
      });
      yield* page.items;
      cursor = page.nextCursor ?? null;
    }
  }

  backOff(tries: number): Promise<void> {
    return this.#wait(Math.min(250 * 2 ** tries, 5000));
  }

  /** Between half and all of `ms`. */
  #wait(ms: number): Promise<void> {
    const { signal } = this.#options;
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms * (0.5 + Math.random() / 2));
      signal?.addEventListener("abort", wake);
    });
  }

  /** An overloaded api has stored nothing, and works through its callers in turn. So any request may wait for it. */
  async #tryUntilThereIsRoom(url: string, request: RequestInit): Promise<string | BelfryError | ConnectionError> {
    const giveUpAtMs = performance.now() + (this.retries > 0 ? OVERLOAD_PATIENCE_MS : 0);
    for (let waitMs = 2000; ; waitMs = Math.min(2 * waitMs, 30_000)) {
      const outcome = await this.#try(url, request);
      if (!isOverloaded(outcome) || performance.now() >= giveUpAtMs) return outcome;
      await this.#wait(waitMs);
    }
  }

  async #try(url: string, request: RequestInit): Promise<string | BelfryError | ConnectionError> {
    const { timeoutMs = 30_000, signal, fetch: send = fetch } = this.#options;
    try {
      // A redirect would turn a POST into a GET, and so seem to succeed.
      const reply = await send(url, {
        ...request,
        redirect: "manual",
        signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
      });
      const text = await reply.text();
      if (reply.ok) return text;
      if (reply.headers.get("content-type")?.includes("problem+json"))
        return new BelfryError(JSON.parse(text) as Problem);
      return new ConnectionError(`${this.#url} answered ${reply.status}, and not as Belfry does.`);
    } catch (cause) {
      signal?.throwIfAborted();
      const { code, message } = causeOf(cause);
      return new ConnectionError(`No answer from ${this.#url}: ${message || code}.`, { cause });
    }
  }
}
