import { isIP } from "node:net";
import { deadTopic, readyTopic } from "@belfry/shared/model";
import ipaddr from "ipaddr.js";
import type { Address } from "../address.ts";
import { matchesPattern } from "../pattern.ts";
import type { AllowList, Ip } from "./allow-list.ts";

export interface HostRules {
  allowed?: AllowList;
  /** Belfry's Redis, etcd and Kafka, by name and by address. */
  ownServers: Address[];
  /** This machine's addresses, which reach the same servers as loopback does. */
  localAddresses: string[];
}

const LINK_LOCAL_AND_METADATA = [
  "169.254.0.0/16",
  "fe80::/10",
  "fd00:ec2::/32", // AWS
  "fd20:ce::254/128", // Google Cloud
  "168.63.129.16/32", // Azure
  "100.100.100.200/32", // Alibaba Cloud
  "192.0.0.192/32", // Oracle Cloud
  "fd00:c1::a9fe:a9fe/128", // Oracle Cloud
].map((range) => ipaddr.parseCIDR(range));
const METADATA_NAMES = ["metadata.google.internal", "metadata.goog", "instance-data.ec2.internal"];

/** IPv6 prefixes that carry an IPv4 address, and the byte at which it begins: mapped, NAT64, 6to4 and compatible. */
const CARRIERS = [
  { range: ipaddr.parseCIDR("::ffff:0:0/96"), at: 12 },
  { range: ipaddr.parseCIDR("64:ff9b::/32"), at: 12 },
  { range: ipaddr.parseCIDR("2002::/16"), at: 2 },
  { range: ipaddr.parseCIDR("::/96"), at: 12 },
];

const within = (ip: Ip, range: [Ip, number]): boolean => ip.kind() === range[0].kind() && ip.match(range);

function carried(ip: Ip): Ip {
  const at = CARRIERS.find(({ range }) => within(ip, range))?.at;
  return at === undefined ? ip : ipaddr.fromByteArray(ip.toByteArray().slice(at, at + 4));
}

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

/**
 * Why a host must not be called, if so. `resolved` is every address of a name; before it is known, an allow-list of
 * ranges answers "unresolved".
 */
export function refuseHost(
  rules: HostRules,
  { host, port }: Address,
  resolved?: string[],
): string | "unresolved" | undefined {
  const name = host.toLowerCase().replace(/\.$/, "");
  const addresses = isIP(host) ? [host] : resolved;
  const ips = addresses?.map((address) => ipaddr.process(address)) ?? [];

  const isMetadata = (ip: Ip): boolean =>
    LINK_LOCAL_AND_METADATA.some((range) => within(ip, range) || within(carried(ip), range));
  if (METADATA_NAMES.includes(name) || ips.some(isMetadata)) {
    return `${host} is a link-local or cloud metadata address, which Belfry never calls`;
  }
  const identities = [host, ...(addresses ?? [])].map((spelling) => identity(spelling, rules));
  if (rules.ownServers.some((server) => server.port === port && identities.includes(identity(server.host, rules)))) {
    return `${host}:${port} is one of Belfry's own servers, which it never calls`;
  }

  if (!rules.allowed) return undefined;
  const onPort = (entry: { port?: number }): boolean => (entry.port ?? port) === port;
  if (rules.allowed.hosts.some((entry) => onPort(entry) && matchesPattern(entry.pattern, name))) return undefined;
  const ranges = rules.allowed.ranges.filter(onPort);
  if (!addresses && ranges.length > 0) return "unresolved";
  const inRanges = ips.length > 0 && ips.every((ip) => ranges.some(({ range }) => within(ip, range)));
  return inRanges ? undefined : `${host}:${port} is not in BELFRY_ALLOWED_TARGETS`;
}

const PRIVATE_RANGES = ["loopback", "unspecified", "private", "uniqueLocal", "carrierGradeNat"];
/** One label, or an ending that no public name has. */
const PRIVATE_NAME = /^[^.]+\.?$|\.(localhost|internal|local|svc|lan|home\.arpa|test)\.?$/i;

/** Whether what is sent to a host stays off the internet. One that has no `addresses` is judged by its name. */
export function isPrivate(host: string, addresses?: string[]): boolean {
  return addresses?.every((one) => PRIVATE_RANGES.includes(ipaddr.process(one).range())) ?? PRIVATE_NAME.test(host);
}

export function refuseTopic(topic: string, namespace: string, allowed?: AllowList): string | undefined {
  if (topic === readyTopic(namespace) || topic === deadTopic(namespace) || topic.startsWith("__")) {
    return `${topic} is one of Belfry's or Kafka's own topics`;
  }
  if (allowed && !allowed.topics.some((pattern) => matchesPattern(pattern, topic))) {
    return `topic:${topic} is not in BELFRY_ALLOWED_TARGETS`;
  }
  return undefined;
}
