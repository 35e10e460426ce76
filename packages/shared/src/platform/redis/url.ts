import { type Address, parseAddress } from "../address.ts";

export interface RedisUrl {
  topology: "single" | "sentinel" | "cluster";
  /** The server, the sentinels or the seed nodes. */
  addresses: [Address, ...Address[]];
  tls: boolean;
  username?: string;
  password?: string;
  db: number;
  masterName?: string;
}

const FORM = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^:]*):(.*)@)?([^/@?]+)((?:\/[^/?]+)*)\/?$/i;

export function parseRedisUrl(text: string): RedisUrl | undefined {
  const [, secure, kind, username, password, hosts, path = ""] = FORM.exec(text) ?? [];
  if (hosts === undefined) return undefined;
  const topology = (kind?.toLowerCase() ?? "single") as RedisUrl["topology"];
  const [first, ...rest] = hosts.split(",").map((host) => parseAddress(host, topology === "sentinel" ? 26379 : 6379));
  if (!first || !rest.every((address) => address !== undefined)) return undefined;

  const segments = path.split("/").slice(1);
  const masterName = topology === "sentinel" ? segments.shift() : undefined;
  const db = segments.shift() ?? "0";
  if (segments.length > 0 || !/^\d{1,4}$/.test(db)) return undefined;
  if (topology === "single" && rest.length > 0) return undefined;
  if (topology === "sentinel" && !masterName) return undefined;
  if (topology === "cluster" && db !== "0") return undefined;
  try {
    return {
      topology,
      addresses: [first, ...rest],
      tls: secure !== "",
      username: username ? decodeURIComponent(username) : undefined,
      password: password ? decodeURIComponent(password) : undefined,
      db: Number(db),
      masterName,
    };
  } catch {
    return undefined;
  }
}
