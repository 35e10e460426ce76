import { DiskFull, messageOf, parseRedisUrl, SetupError, StoreFull, StoreUnavailable } from "@belfry/shared/platform";
import {
  type CopyProgress,
  type CopyRefusal,
  checkServers,
  copyStore,
  refuseForgetful,
  type Store,
  type UndoRefusal,
  undoMove,
} from "@belfry/shared/store";
import { EXIT, type Session } from "../manage/action.ts";
import { warn } from "../manage/output.ts";
import { reachStore } from "../servers/reach.ts";
import { REDIS_URL_FORMS, type Settings } from "../settings/settings.ts";

const AGAIN = "Run the same command again";

const refusals = (namespace: string): Record<CopyRefusal | UndoRefusal, string> => ({
  "source-moved":
    "The source has been copied before, and a second copy would deliver beside the first. Copy from that one, or use --undo first.",
  "not-moved": "The source is not closed, so there is nothing to undo.",
  "not-its-copy": "The server of --to has no copy of the source, and nothing was changed.",
  "copy-in-use": `Belfry is using the copy. Stop every api, poller and worker. ${AGAIN}.`,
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
    if (option === "--to" && !settings.redisIsDisposable) await refuseForgetful(store);
    if (option === "--to") for (const warning of warnings) warn(`Warning about the destination: ${warning}`);
    return store;
  } catch (error) {
    if (error instanceof Error)
      error.message = error.message
        .replaceAll("BELFRY_REDIS_URL", option)
        .replace("This Redis", `The Redis of ${option}`);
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

interface CopyOptions {
  from: string;
  to?: string;
  undo?: boolean;
}

async function undo({ settings, out }: Session, options: CopyOptions): Promise<number> {
  const from = await open("--from", options.from, settings);
  const refusal = await undoMove(from, options.to === undefined ? undefined : await open("--to", options.to, settings));
  if (refusal) throw new Error(refusals(settings.namespace)[refusal]);
  const ofCopy = options.to
    ? "The copy is closed, with whatever was stored on it since."
    : "Never start it on the copy too: both would deliver.";
  await out.one({ undone: true }, `Belfry can start on the source again, as it was at the copy. ${ofCopy}`);
  return EXIT.ok;
}

export async function copyBetween(session: Session, options: CopyOptions): Promise<number> {
  if (options.undo) return undo(session, options);
  if (options.to === undefined) throw new SetupError("Give --to, the server to copy to.");
  const { settings, out } = session;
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
      ? `Both servers have the same ${what}, so nothing was copied. The source is closed: start Belfry on the destination.`
      : `Copied ${what}. The source is closed: start Belfry on the destination.`,
  );
  return EXIT.ok;
}
