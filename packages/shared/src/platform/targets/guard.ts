import { lookup } from "node:dns/promises";
import { closeSync, openSync } from "node:fs";
import { isIP } from "node:net";
import { devNull, networkInterfaces } from "node:os";
import { MINUTE_MS, type Target } from "@belfry/shared/model";
import { LRUCache } from "lru-cache";
import type { Address } from "../address.ts";
import { withDeadline } from "../wait.ts";
import { isPrivate } from "./addresses.ts";
import { type AllowList, parseAllowList } from "./allow-list.ts";
import { type AllowLists, type HostRules, refuseHost, refuseTopic } from "./refusal.ts";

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

/**
 * Applies the rules of refusal.ts: when a target is given, and again to the addresses that a connection will use.
 * `ofQueue` is the list that the target's queue adds, if any.
 */
export class TargetGuard {
  readonly #settings: GuardSettings;
  readonly #localAddresses = Object.values(networkInterfaces()).flatMap((all = []) =>
    all.map(({ address }) => address),
  );
  readonly #verdicts = new LRUCache<string, Promise<string | undefined>>({
    max: REMEMBER_ORIGINS,
    ttl: REMEMBER_MS,
    ttlResolution: 0,
  });
  readonly #parsed = new WeakMap<string[], AllowList>();
  readonly #unresolvable = new LRUCache<string, true>({ max: REMEMBER_ORIGINS, ttl: MINUTE_MS });
  readonly #lookups = new Map<string, Promise<string[]>>();

  constructor(settings: GuardSettings) {
    this.#settings = settings;
  }

  /** Why a target cannot be accepted, if so. It asks DNS only where a list goes by addresses. */
  refusal(target: Target, ofQueue?: string[]): Promise<string | undefined> | string | undefined {
    if ("topic" in target) return this.topicRefusal(target.topic, ofQueue);
    const url = new URL(target.url);
    const key = ofQueue ? `${url.origin} ${ofQueue}` : url.origin;
    const known = this.#verdicts.get(key);
    if (known) return known;
    const verdict = this.#judge(addressOf(url), ofQueue);
    this.#verdicts.set(key, verdict);
    return verdict;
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

  topicRefusal(topic: string, ofQueue?: string[]): string | undefined {
    const { hasKafka, namespace } = this.#settings;
    return hasKafka
      ? refuseTopic(topic, namespace, this.#lists(ofQueue))
      : "a topic needs Kafka, and this Belfry runs without it; give a url";
  }

  /** The addresses to connect to. Connect to these and no others: a second lookup could answer differently. */
  async addressesToCall(target: Address, ofQueue?: string[]): Promise<string[]> {
    const rivals = this.#settings.ownServers().filter(({ port }) => port === target.port);
    const byName = refuseHost(this.#rules(rivals, ofQueue), target);
    if (byName && byName !== "unresolved") throw new ForbiddenTarget(byName);

    const addresses = await this.#resolve(target.host);
    const rivalHosts = await Promise.all(rivals.map(({ host }) => this.#resolve(host).catch(() => [])));
    const refusal = refuseHost(
      this.#rules(
        rivalHosts.flat().map((host) => ({ host, port: target.port })),
        ofQueue,
      ),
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
  async checkBehindProxy(target: Address, ofQueue?: string[]): Promise<void> {
    const byName = refuseHost(this.#rules(this.#settings.ownServers(), ofQueue), target);
    if (byName === "unresolved") return void (await this.addressesToCall(target, ofQueue));
    if (byName) throw new ForbiddenTarget(byName);
    if (this.#unresolvable.has(target.host)) return;
    await withDeadline(this.addressesToCall(target, ofQueue), RESOLVE_BEHIND_PROXY_MS).catch((error) => {
      if (error instanceof ForbiddenTarget) throw error;
      this.#unresolvable.set(target.host, true);
    });
  }

  async #judge(target: Address, ofQueue?: string[]): Promise<string | undefined> {
    const rules = this.#rules(this.#settings.ownServers(), ofQueue);
    const refusal = refuseHost(rules, target);
    if (refusal !== "unresolved") return refusal;
    return refuseHost(rules, target, await this.#resolveSoon(target.host).catch(() => []));
  }

  #resolveSoon(host: string): Promise<string[]> {
    return withDeadline(this.#resolve(host), 2000);
  }

  #lists(entries: string[] | undefined): AllowLists {
    // The api has read a queue's list before it stored it.
    if (entries && !this.#parsed.has(entries)) this.#parsed.set(entries, parseAllowList(entries) as AllowList);
    return { allowed: this.#settings.allowed, ofQueue: entries && this.#parsed.get(entries) };
  }

  #rules(ownServers: Address[], ofQueue: string[] | undefined): HostRules {
    return { ...this.#lists(ofQueue), ownServers, localAddresses: this.#localAddresses };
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
