// What kind of place an address or a name is.
import ipaddr from "ipaddr.js";

export type Ip = ipaddr.IPv4 | ipaddr.IPv6;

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

/** IPv6 prefixes that carry an IPv4 address, and the byte at which it begins: mapped, NAT64, 6to4 and compatible. */
const CARRIERS = [
  { range: ipaddr.parseCIDR("::ffff:0:0/96"), at: 12 },
  { range: ipaddr.parseCIDR("64:ff9b::/32"), at: 12 },
  { range: ipaddr.parseCIDR("2002::/16"), at: 2 },
  { range: ipaddr.parseCIDR("::/96"), at: 12 },
];
/** How a network that has only IPv6 reaches the rest. */
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
/** All that has been given out for the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export const within = (ip: Ip, range: [Ip, number]): boolean => ip.kind() === range[0].kind() && ip.match(range);

function carried(ip: Ip): Ip {
  const at = CARRIERS.find(({ range }) => within(ip, range))?.at;
  return at === undefined ? ip : ipaddr.fromByteArray(ip.toByteArray().slice(at, at + 4));
}

export const isMetadata = (ip: Ip): boolean =>
  LINK_LOCAL_AND_METADATA.some((range) => within(ip, range) || within(carried(ip), range));

/** Whether it is an ordinary address on the internet. Whatever is set aside for any purpose is not. */
export function isPublic(address: string): boolean {
  const given = ipaddr.process(address);
  const ip = within(given, NAT64) ? carried(given) : given;
  return ip.range() === "unicast" && (ip.kind() === "ipv4" || within(ip, GLOBAL_IPV6)) && !isMetadata(ip);
}

const PRIVATE_RANGES = ["loopback", "unspecified", "private", "uniqueLocal", "carrierGradeNat"];

/** One label, or an ending that no public name has. */
const PRIVATE_NAME = /^[^.]+\.?$|\.(localhost|internal|local|svc|lan|home\.arpa|test)\.?$/i;

/** Whether what is sent to a host stays off the internet. One that has no `addresses` is judged by its name. */
export function isPrivate(host: string, addresses?: string[]): boolean {
  return addresses?.every((one) => PRIVATE_RANGES.includes(ipaddr.process(one).range())) ?? PRIVATE_NAME.test(host);
}
