import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Ip = ipaddr.IPv4 | ipaddr.IPv6;

export interface AllowList {
  hosts: { pattern: string; port?: number }[];
  ranges: { range: [Ip, number]; port?: number }[];
  topics: string[];
}

/** Reads BELFRY_ALLOWED_TARGETS. Answers the first entry that it cannot read, if there is one. */
export function parseAllowList(entries: string[]): AllowList | { unreadable: string } {
  const list: AllowList = { hosts: [], ranges: [], topics: [] };
  for (const entry of entries) {
    const [, bracketed, plain, portText] = /^(?:\[(.+)\]|([\w*.-]+))(?::(\d{1,5}))?$/.exec(entry) ?? [];
    const host = isIP(entry) ? entry : (bracketed ?? plain);
    const port = portText === undefined ? undefined : Number(portText);
    if (/^topic:[\w*.-]+$/.test(entry)) {
      list.topics.push(entry.slice("topic:".length));
    } else if (isIP(entry.split("/")[0] as string) && ipaddr.isValidCIDR(entry)) {
      list.ranges.push({ range: ipaddr.parseCIDR(entry) });
    } else if (host && isIP(host)) {
      const ip = ipaddr.process(host);
      list.ranges.push({ range: [ip, ip.kind() === "ipv4" ? 32 : 128], port });
    } else if (plain && !/^[\d.*]*\d[\d.*]*$/.test(plain)) {
      // `10.0.*` is refused: as a name pattern it would also fit 10.0.example.com.
      list.hosts.push({ pattern: plain.toLowerCase().replace(/\.$/, ""), port });
    } else {
      return { unreadable: entry };
    }
  }
  return list;
}
