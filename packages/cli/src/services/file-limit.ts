import type { Log } from "@belfry/shared/platform";

type Report = { userLimits?: { open_files?: { soft: number | "unlimited" } } };

/** An attempt needs a socket. Half of the files that the process may open are left for idle sockets, and for all else. */
export function slotsWithinFileLimit(wanted: number, log: Log): number {
  // Otherwise the report would look up the name of every peer.
  Object.assign(process.report, { excludeNetwork: true });
  const files = (process.report.getReport() as Report).userLimits?.open_files?.soft;
  if (typeof files !== "number" || files >= 2 * wanted) return wanted;
  const slots = Math.floor(files / 2);
  log.warn(
    `This worker makes at most ${slots} attempts at once, because it may open only ${files} files. For the ${wanted} of BELFRY_WORKER_CONCURRENCY, raise \`ulimit -n\` to ${2 * wanted}.`,
  );
  return slots;
}
