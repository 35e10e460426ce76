import { unescape as unescapeText } from "node:querystring";
import ipaddr from "ipaddr.js";
import type { Address } from "../address.ts";
import { matchesPattern } from "../pattern.ts";
import type { AllowList } from "./allow-list.ts";

/** An HTTP proxy for deliveries. */
export interface DeliveryProxy {
  /** With no user or password. */
  origin: string;
  /** The value of `Proxy-Authorization`. */
  authorization?: string;
  bypass?: AllowList;
}

/** Undefined unless it is an http or https URL with no path. A bare `host:port` is http. */
export function parseProxyUrl(text: string): DeliveryProxy | undefined {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== "/" || url.search || url.hash) return undefined;
  const login = url.username && [url.username, url.password].map((part) => unescapeText(part)).join(":");
  return { origin: url.origin, authorization: login ? `Basic ${Buffer.from(login).toString("base64")}` : undefined };
}

/** As with curl's `no_proxy`, a name covers its subdomains, and a range only a host that is written as an address. */
export function bypasses({ bypass }: DeliveryProxy, { host, port }: Address): boolean {
  if (!bypass) return false;
  const name = host.toLowerCase().replace(/\.$/, "");
  const ip = ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
  const onPort = (entry: { port?: number }): boolean => (entry.port ?? port) === port;
  const covers = (pattern: string): boolean => matchesPattern(pattern, name) || matchesPattern(`*.${pattern}`, name);
  return (
    bypass.hosts.filter(onPort).some(({ pattern }) => covers(pattern.replace(/^\./, ""))) ||
    bypass.ranges.filter(onPort).some(({ range }) => ip?.kind() === range[0].kind() && ip.match(range))
  );
}
