import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Authenticator } from "../access/authenticator.ts";
import { type Caller, refuseCaller, STRANGER } from "../access/caller.ts";
import type { KeyRates } from "../access/rates.ts";
import { Bodies } from "./bodies.ts";
import type { Route } from "./route.ts";

declare module "fastify" {
  interface FastifyRequest {
    caller: Caller;
    declaredType: string | undefined;
  }
}

const UNREAD = Symbol("unread");

/** Whether a path needs a key and the store, as probes and pages do not. */
export const isApiPath = (path: string): boolean => path.startsWith("/v1/") || path.startsWith("/qstash/");

/** What every request to such a path passes: its key, that key's rate, and the room for its body. */
export class Gate {
  readonly #authenticator: Authenticator;
  readonly #rates: KeyRates;
  readonly #keyHolders = new Bodies();
  /** A token is in the body, which is read before it can be checked. So those with no key have room of their own. */
  readonly #strangers = new Bodies();

  constructor(app: FastifyInstance, authenticator: Authenticator, rates: KeyRates) {
    this.#authenticator = authenticator;
    this.#rates = rates;
    app.decorateRequest("caller");
    app.decorateRequest("declaredType");
    app.removeAllContentTypeParsers();
    // It leaves the body unread, for the handler.
    app.addContentTypeParser("*", (_request, _stream, done) => done(null, UNREAD));
  }

  /** Before the body is read, so that a stranger cannot make the api hold one. */
  async admit(request: FastifyRequest, access: Route["access"], queue: string | undefined): Promise<void> {
    const identifying = this.#authenticator.identify(request.headers.authorization);
    request.caller = await (access === "token" ? identifying.catch(() => STRANGER) : identifying);
    const refusal = access !== "token" && refuseCaller(request.caller, access, queue);
    if (refusal) throw refusal;
    // A report is never put off, since its attempt would be lost.
    const isPaced = access !== "token" && request.caller !== "admin" && request.caller.quota?.rate;
    const overRate = isPaced && (await this.#rates.take(request.caller, 1)).refusal;
    if (overRate) throw overRate;
    // Fastify would refuse a malformed type.
    request.declaredType = request.headers["content-type"];
    request.raw.headers["content-type"] = undefined;
  }

  /** `by` is the name of the caller's key. */
  async withBody<Result>(
    request: FastifyRequest,
    serve: (bytes: Buffer | undefined, by?: string) => Promise<Result>,
  ): Promise<Result> {
    const bodies = request.caller === STRANGER ? this.#strangers : this.#keyHolders;
    const bytes = request.body === UNREAD ? await bodies.read(request.raw) : undefined;
    try {
      return await serve(bytes, this.#authenticator.nameOf(request.caller));
    } finally {
      if (bytes) bodies.release(bytes);
    }
  }
}
