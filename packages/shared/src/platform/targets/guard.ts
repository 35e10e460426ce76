import { lookup } from "node:dns/promises";
import { closeSync, openSync } from "node:fs";
import { isIP } from "node:net";
import { devNull, networkInterfaces } from "node:os";
import { MINUTE_MS, type Target } from "@belfry/shared/model";
import { LRUCache } from "lru-cache";
import type { Address } from "../address.ts";
import { withDeadline } from "../wait.ts";
import type { AllowList } from "./allow-list.ts";
import { type HostRules, isPrivate, refuseHost, refuseTopic } from "./refusal.ts";

export class ForbiddenTarget extends Error {}

export interface GuardSettings {
  namespace: string;
  allowed?: AllowList;
  hasKafka: boolean;
  ownServers(): Address[];
  /** Every address of a name. The system's resolver by default. */
  resolve?(host: string): Promise<string[]>;
}

const REMEMBER_MS = 5000;
const REMEMBER_ORIGINS = 10_000;
const RESOLVE_BEHIND_PROXY_MS = 1000;

export function addressOf(url: URL): Address {
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || (url.protocol === "https:" ? 443 : 80)),
  };
}

/** Applies the rules of refusal.ts: when a target is given, and again to the addresses that a connection will use. */
export class TargetGuard {
  readonly #settings: GuardSettings;
  readonly #localAddresses = Object.values(networkInterfaces()).flatMap((all = []) =>
    all.map(({ address }) => address),
  );
  readonly #verdicts = new LRUCache<string, Promise<string | undefined>>({
    max: REMEMBER_ORIGINS,
    ttl: REMEMBER_MS,
    ttlResolution: 0,
    memoMethod: (origin) => this.#judge(addressOf(new URL(origin))),
  });
  readonly #unresolvable = new LRUCache<string, true>({ max: REMEMBER_ORIGINS, ttl: MINUTE_MS });
  readonly #lookups = new Map<string, Promise<string[]>>();

  constructor(settings: GuardSettings) {
    this.#settings = settings;
  }

  /** Why a target cannot be accepted, if so. It asks DNS only where an allow-list of ranges makes that necessary. */
  refusal(target: Target): Promise<string | undefined> | string | undefined {
    if ("topic" in target) return this.topicRefusal(target.topic);
    return this.#verdicts.memo(new URL(target.url).origin);
  }

  /** Why a secret must not be sent to a URL, if so. */
  async refusalOfSecrets(url: string): Promise<Error | undefined> {
    if (/^https:/i.test(url)) return undefined;
    const { host } = addressOf(new URL(url));
    const found: string[] | Error = await this.#resolveSoon(host).catch((error) => error);
    if (isPrivate(host, found instanceof Error ? undefined : found)) return undefined;
    const why = found instanceof Error ? "could not be resolved to" : "is not";
    const message = `must begin with https://, because ${host} ${why} a private address, and the secret would travel in clear`;
    return new Error(message, { cause: found });
  }

  topicRefusal(topic: string): string | undefined {
    const { hasKafka, namespace, allowed } = this.#settings;
    return hasKafka
      ? refuseTopic(topic, namespace, allowed)
      : "a topic needs Kafka, and this Belfry runs without it; give a url";
  }

  /** The addresses to connect to. Connect to these and no others: a second lookup could answer differently. */
  async addressesToCall(target: Address): Promise<string[]> {
    const rivals = this.#settings.ownServers().filter(({ port }) => port === target.port);
    const byName = refuseHost(this.#rules(rivals), target);
    if (byName && byName !== "unresolved") throw new ForbiddenTarget(byName);

    const addresses = await this.#resolve(target.host);
    const rivalHosts = await Promise.all(rivals.map(({ host }) => this.#resolve(host).catch(() => [])));
    const refusal = refuseHost(
      this.#rules(rivalHosts.flat().map((host) => ({ host, port: target.port }))),
      target,
      addresses,
    );
    if (refusal) throw new ForbiddenTarget(refusal);
    return addresses;
  }

  /**
   * For a host that a proxy will resolve and call. Its addresses are judged as this machine sees them. Where it sees none,
   * as behind many proxies, the name alone is judged.
   */
  async checkBehindProxy(target: Address): Promise<void> {
    const byName = refuseHost(this.#rules(this.#settings.ownServers()), target);
    if (byName === "unresolved") return void (await this.addressesToCall(target));
    if (byName) throw new ForbiddenTarget(byName);
    if (this.#unresolvable.has(target.host)) return;
    await withDeadline(this.addressesToCall(target), RESOLVE_BEHIND_PROXY_MS).catch((error) => {
      if (error instanceof ForbiddenTarget) throw error;
      this.#unresolvable.set(target.host, true);
    });
  }

  async #judge(target: Address): Promise<string | undefined> {
    const rules = this.#rules(this.#settings.ownServers());
    const refusal = refuseHost(rules, target);
    if (refusal !== "unresolved") return refusal;
    const addresses = await this.#resolveSoon(target.host).catch(() => undefined);
    if (addresses) return refuseHost(rules, target, addresses);
    return `${target.host} fits no name in BELFRY_ALLOWED_TARGETS, and could not be resolved to an address`;
  }

  #resolveSoon(host: string): Promise<string[]> {
    return withDeadline(this.#resolve(host), 2000);
  }

  #rules(ownServers: Address[]): HostRules {
    return { allowed: this.#settings.allowed, ownServers, localAddresses: this.#localAddresses };
  }

  /** One lookup a name at a time: they share a few threads, which one slow name must not fill. */
  #resolve(host: string): Promise<string[]> {
    if (isIP(host)) return Promise.resolve([host]);
    const resolve = this.#settings.resolve ?? resolveBySystem;
    const addresses = this.#lookups.get(host) ?? resolve(host).finally(() => this.#lookups.delete(host));
    this.#lookups.set(host, addresses);
    return addresses;
  }
}

async function resolveBySystem(host: string): Promise<string[]> {
  const found = await lookup(host, { all: true }).catch((error) => {
    // A resolver that could open no file may say that the name does not exist. This then throws the true cause.
    closeSync(openSync(devNull, "r"));
    throw error;
  });
  return found.map(({ address }) => address);
}
