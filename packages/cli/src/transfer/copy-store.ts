import { DiskFull, messageOf, parseRedisUrl, SetupError, StoreFull, StoreUnavailable } from "@belfry/shared/platform";
import { type CopyProgress, type CopyRefusal, checkServers, copyStore, type Store } from "@belfry/shared/store";
import { EXIT, type Session } from "../manage/action.ts";
import { warn } from "../manage/output.ts";
import { reachStore } from "../servers/reach.ts";
import { REDIS_URL_FORMS, type Settings } from "../settings/settings.ts";

const AGAIN = "Run the same command again";

const refusals = (namespace: string): Record<CopyRefusal, string> => ({
  "no-source": `The source has no store in the namespace ${namespace}. Check --from and BELFRY_NAMESPACE.`,
  "source-unfinished": "The source is itself a copy that is not finished. Are --from and --to the wrong way round?",
  "source-too-new": "The source was written by a later release. Copy it with that one.",
  "source-in-use": `Belfry is using the source. Stop every api, poller and worker, but not the server. ${AGAIN}.`,
  "same-server": "--from and --to lead to the same server.",
  "other-data": `The destination has other data in the namespace ${namespace}, and nothing was changed. Copy to a server on which Belfry has not been started.`,
  overtaken: "Another copy, or a Belfry, has begun on the destination, so this copy has stopped.",
  differs: `The copy differs from the source, so something else has written to the destination. Stop that. ${AGAIN}.`,
});

/** Messages name the option, where a service's would name its setting. */
async function open(option: string, text: string, settings: Settings): Promise<Store> {
  const url = parseRedisUrl(text.trim());
  if (!url) throw new SetupError(`${option} must be ${REDIS_URL_FORMS}.`);
  try {
    const { tls, sentinelPassword } = settings.redisAccess;
    const store = await reachStore({ url, tls, sentinelPassword, minReplicas: 0 }, settings);
    const warnings = await checkServers(store);
    if (option === "--to") for (const warning of warnings) warn(`Warning about the destination: ${warning}`);
    return store;
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll("BELFRY_REDIS_URL", option);
    throw error;
  }
}

/** On one line of a terminal, and else on a line every few seconds. */
function progressLine(): { show(progress: CopyProgress): void; clear(): void } {
  const { isTTY } = process.stderr;
  let shownAtMs = Number.NEGATIVE_INFINITY;
  const clear = (): void => void (isTTY && process.stderr.write("\r\x1b[K"));
  return {
    clear,
    show({ entries, ofEntries }) {
      if (performance.now() < shownAtMs + (isTTY ? 200 : 5000)) return;
      shownAtMs = performance.now();
      clear();
      const share = Math.min(100, Math.floor((100 * entries) / ofEntries));
      process.stderr.write(`${share}% of ${ofEntries.toLocaleString("en-US")} entries copied${isTTY ? "" : "\n"}`);
    },
  };
}

export async function copyBetween({ settings, out }: Session, options: { from: string; to: string }): Promise<number> {
  const progress = progressLine();
  const [from, to] = [await open("--from", options.from, settings), await open("--to", options.to, settings)];
  const copied = await copyStore(from, to, progress.show)
    .catch((error) => {
      if (error instanceof StoreFull || error instanceof DiskFull)
        throw new Error(`The destination is full. Give it more room. ${AGAIN}, and it goes on.`);
      if (!(error instanceof StoreUnavailable)) throw error;
      throw new StoreUnavailable(`A server did not answer: ${messageOf(error)}. ${AGAIN}, and it goes on.`);
    })
    .finally(progress.clear);
  if (copied.kind === "refused") throw new Error(refusals(settings.namespace)[copied.reason]);
  const { kind: _kind, ...totals } = copied;
  const what = `${totals.entries.toLocaleString("en-US")} entries of the namespace ${settings.namespace}`;
  await out.one(
    totals,
    copied.kind === "same"
      ? `Both servers have the same ${what}, so nothing was copied. Run Belfry on only one of them.`
      : `Copied ${what}. Start Belfry on the destination, and never again on the source: both would deliver.`,
  );
  return EXIT.ok;
}
