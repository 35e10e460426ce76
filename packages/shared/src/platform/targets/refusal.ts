import { isIP } from "node:net";
import { deadTopic, readyTopic } from "@belfry/shared/model";
import ipaddr from "ipaddr.js";
import type { Address } from "../address.ts";
import { matchesPattern } from "../pattern.ts";
import { isMetadata, isPrivate, isPublic, within } from "./addresses.ts";
import type { AllowList } from "./allow-list.ts";

/** A target must be in both. */
export interface AllowLists {
  /** The installation's. */
  allowed?: AllowList;
  ofQueue?: AllowList;
}

export interface HostRules extends AllowLists {
  /** Belfry's Redis, etcd and Kafka, by name and by address. */
  ownServers: Address[];
  /** This machine's addresses, which reach the same servers as loopback does. */
  localAddresses: string[];
}

const METADATA_NAMES = ["metadata.google.internal", "metadata.goog", "instance-data.ec2.internal"];

const named = ({ allowed, ofQueue }: AllowLists): [setting: string, list: AllowList | undefined][] => [
  ["the queue's allowedTargets", ofQueue],
  ["BELFRY_ALLOWED_TARGETS", allowed],
];

/** One spelling for each host, and "localhost" for every way to reach this machine. */
function identity(host: string, rules: HostRules): string {
  if (!isIP(host))
    return host
      .toLowerCase()
      .replace(/\.$/, "")
      .replace(/^.*\.localhost$/, "localhost");
  const ip = ipaddr.process(host);
  const isLocal = ["loopback", "unspecified"].includes(ip.range()) || rules.localAddresses.includes(ip.toString());
  return isLocal ? "localhost" : ip.toString();
}

/** Undefined where only the name's addresses can tell. A name that has none is public unless it looks private. */
function isListed(list: AllowList, rules: HostRules, { host, port }: Address, addresses?: string[]) {
  const onPort = (entry: { port?: number }): boolean => (entry.port ?? port) === port;
  if (list.hosts.some((entry) => onPort(entry) && matchesPattern(entry.pattern, host))) return true;
  const ranges = list.ranges.filter(onPort);
  if (!addresses) return ranges.length > 0 || list.hasPublic ? undefined : false;
  if (addresses.length === 0) return list.hasPublic && !isPrivate(host);
  return addresses.every(
    (address) =>
      ranges.some(({ range }) => within(ipaddr.process(address), range)) ||
      (list.hasPublic && isPublic(address) && identity(address, rules) !== "localhost"),
  );
}

/**
 * Why a host must not be called, if so. `resolved` is every address of a name. Before that is known, a list that goes
 * by addresses answers "unresolved".
 */
export function refuseHost(
  rules: HostRules,
  { host, port }: Address,
  resolved?: string[],
): string | "unresolved" | undefined {
  const name = host.toLowerCase().replace(/\.$/, "");
  const addresses = isIP(host) ? [host] : resolved;
  if (METADATA_NAMES.includes(name) || addresses?.some((address) => isMetadata(ipaddr.process(address)))) {
    return `${host} is a link-local or cloud metadata address, which Belfry never calls`;
  }
  const identities = [host, ...(addresses ?? [])].map((spelling) => identity(spelling, rules));
  if (rules.ownServers.some((server) => server.port === port && identities.includes(identity(server.host, rules)))) {
    return `${host}:${port} is one of Belfry's own servers, which it never calls`;
  }

  let isUnresolved = false;
  for (const [setting, list] of named(rules)) {
    const verdict = !list || isListed(list, rules, { host: name, port }, addresses);
    isUnresolved ||= verdict === undefined;
    if (verdict !== false) continue;
    if (list?.hasPublic) return `${host}:${port} is not a public address, and is not in ${setting}`;
    return addresses?.length === 0
      ? `${host} fits no name in ${setting}, and could not be resolved to an address`
      : `${host}:${port} is not in ${setting}`;
  }
  return isUnresolved ? "unresolved" : undefined;
}

export function refuseTopic(topic: string, namespace: string, lists: AllowLists = {}): string | undefined {
  if (topic === readyTopic(namespace) || topic === deadTopic(namespace) || topic.startsWith("__")) {
    return `${topic} is one of Belfry's or Kafka's own topics`;
  }
  const lacking = named(lists).find(([, list]) => list?.topics.every((pattern) => !matchesPattern(pattern, topic)));
  return lacking && `topic:${topic} is not in ${lacking[0]}`;
}
