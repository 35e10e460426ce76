import type { Log } from "@belfry/shared/platform";
import type { Toolbox } from "../servers/programs.ts";
import type { Settings } from "../settings/settings.ts";

/** What main.ts hands to a command. */
export interface Invocation {
  settings: Settings;
  log: Log;
  tools: Toolbox;
  /** Aborts at SIGINT or SIGTERM. */
  signal: AbortSignal;
  /** The script that runs `belfry`. */
  program: string;
}
