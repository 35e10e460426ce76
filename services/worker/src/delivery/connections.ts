import { createSecureContext, rootCertificates } from "node:tls";
import { limits, type Tls } from "@belfry/shared/model";
import { addressOf, bypasses, type DeliveryProxy, type TargetGuard } from "@belfry/shared/platform";
import { LRUCache } from "lru-cache";
import { Agent, type Dispatcher, Pool } from "undici";
import { directConnector, proxyConnector } from "./connectors.ts";
import { digestOf } from "./digest.ts";
import { MAX_HEADER_BYTES } from "./reply-heads.ts";

type Addressed = Pick<Dispatcher.DispatchOptions, "origin" | "path"> & { headers: Record<string, string> };

/** After this, new requests get new connections. So a busy queue follows its host's name to a new address. */
const MAX_AGE_MS = 30_000;

/**
 * Keeps connections to targets. Those of one `tls` and one allow-list are apart from all others, so no queue can borrow a
 * certificate, nor a connection that its own list would refuse.
 */
export class Connections {
  readonly guard: TargetGuard;
  readonly #proxy: DeliveryProxy | undefined;
  readonly #agents: LRUCache<string, Agent>;
  #last = { url: "", origin: "", path: "", isAbsolute: false };

  constructor(guard: TargetGuard, proxy?: DeliveryProxy, maxAgeMs = MAX_AGE_MS) {
    this.guard = guard;
    this.#proxy = proxy;
    this.#agents = new LRUCache({
      max: limits.queues,
      ttl: maxAgeMs,
      ttlAutopurge: true,
      // It finishes its requests first.
      dispose: (agent) => void agent.close().catch(() => undefined),
    });
  }

  /** With `alsoPublic`, it trusts the public authorities beside the `ca`. */
  agentFor(tls: Tls | undefined, allowed?: string[], alsoPublic = false): Dispatcher {
    const key = (tls ? `${alsoPublic} ${digestOf(tls)} ` : "") + (allowed ? digestOf(allowed) : "");
    const known = this.#agents.get(key);
    if (known) return known;
    const ca = alsoPublic && tls?.ca ? [tls.ca, ...rootCertificates] : tls?.ca;
    // OpenSSL would otherwise trust an authority only together with its root.
    const agent = this.#newAgent(allowed, tls && createSecureContext({ ...tls, ca, allowPartialTrustChain: true }));
    this.#agents.set(key, agent);
    return agent;
  }

  /** What an agent needs in order to request `url`. */
  address(url: string, headers: Record<string, string>): Addressed {
    // Tasks come in runs of one queue, which mostly share a URL.
    if (url !== this.#last.url) {
      const parsed = new URL(url);
      const { origin, protocol, pathname, search } = parsed;
      const isAbsolute = protocol === "http:" && this.#proxyTo(parsed) !== undefined;
      this.#last = { url, origin, path: (isAbsolute ? origin : "") + pathname + search, isAbsolute };
    }
    const { origin, path, isAbsolute } = this.#last;
    const login = isAbsolute && this.#proxy?.authorization;
    if (!login) return { origin, path, headers };
    const others = Object.entries(headers).filter(([name]) => name.toLowerCase() !== "proxy-authorization");
    return { origin, path, headers: { ...Object.fromEntries(others), "proxy-authorization": login } };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  #proxyTo(url: URL): DeliveryProxy | undefined {
    return this.#proxy && !bypasses(this.#proxy, addressOf(url)) ? this.#proxy : undefined;
  }

  #newAgent(allowed: string[] | undefined, secureContext?: ReturnType<typeof createSecureContext>): Agent {
    return new Agent({
      factory: (origin) => {
        const url = new URL(origin);
        const proxy = this.#proxyTo(url);
        return new Pool(origin, {
          connect: proxy
            ? proxyConnector(url, () => this.guard.checkBehindProxy(addressOf(url), allowed), proxy, secureContext)
            : directConnector(url, () => this.guard.addressesToCall(addressOf(url), allowed), secureContext),
          // Below the 2 s after which some servers close an idle socket, perhaps just as it is used again.
          keepAliveTimeout: 1500,
          keepAliveMaxTimeout: 1500,
          maxHeaderSize: MAX_HEADER_BYTES,
          // Each attempt has one deadline of its own.
          headersTimeout: 0,
          bodyTimeout: 0,
        });
      },
    });
  }
}
