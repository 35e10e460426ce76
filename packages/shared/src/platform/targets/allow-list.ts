import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { Ip } from "./addresses.ts";

export interface AllowList {
  hosts: { pattern: string; port?: number }[];
  ranges: { range: [Ip, number]; port?: number }[];
  topics: string[];
  /** Every address on the internet. */
  hasPublic: boolean;
}

/** Reads BELFRY_ALLOWED_TARGETS, or a queue's `allowedTargets`. Answers the first entry that it cannot read, if there is one. */
export function parseAllowList(entries: string[]): AllowList | { unreadable: string } {
  const list: AllowList = { hosts: [], ranges: [], topics: [], hasPublic: false };
  for (const entry of entries) {
    const [, bracketed, plain, portText] = /^(?:\[(.+)\]|([\w*.-]+))(?::(\d{1,5}))?$/.exec(entry) ?? [];
    const host = isIP(entry) ? entry : (bracketed ?? plain);
    const port = portText === undefined ? undefined : Number(portText);
    if (entry.toLowerCase() === "public") {
      list.hasPublic = true;
    } else if (/^topic:[\w*.-]+$/.test(entry)) {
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
