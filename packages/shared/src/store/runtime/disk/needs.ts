import { countReplicas, type ServerInfo } from "@belfry/shared/platform";

/** A setting of Kvrocks, and the value that Belfry needs it to have. */
export interface Need {
  name: string;
  value: string;
  otherwise: string;
  /** Belfry does not start with another value. */
  isFatal?: true;
  appliesTo?(info: ServerInfo): boolean;
}

const NEEDS: Need[] = [
  { name: "rocksdb.write_options.sync", value: "yes", otherwise: "a power cut loses acknowledged tasks" },
  {
    name: "rocksdb.write_options.disable_wal",
    value: "no",
    otherwise: "a crash leaves tasks half written",
    isFatal: true,
  },
  { name: "lua-strict-key-accessing", value: "no", otherwise: "Belfry's scripts fail half-way", isFatal: true },
  { name: "workers", value: "1", otherwise: "a busy connection can be taken for a broken one" },
  {
    name: "use-rsid-psync",
    value: "yes",
    otherwise: "a replica can keep writes that its new primary never had",
    appliesTo: (info) => countReplicas(info) > 0,
  },
];

export const kvrocksNeeds = (info: ServerInfo): Need[] => NEEDS.filter(({ appliesTo }) => appliesTo?.(info) ?? true);

export const adviceOn = ({ name, value, otherwise }: Need): string =>
  `Set \`${name} ${value}\` in Kvrocks, or ${otherwise}.`;

/** Why Belfry cannot run on this Kvrocks, whatever its settings. */
export function kvrocksRefusal({ kvrocks_version: version = "", cluster_enabled }: ServerInfo): string | undefined {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major * 100 + minor < 214) return `Belfry needs Kvrocks 2.14 or later, and found ${version}.`;
  if (cluster_enabled === "1")
    return "Belfry does not run on a Kvrocks cluster. Use one Kvrocks, with or without replicas.";
  return undefined;
}
