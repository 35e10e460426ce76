import { Belfry, BelfryError, ConnectionError } from "@belfry/client";
import { Problem, readApiJson } from "@belfry/shared/input";
import { messageOf, SetupError, StoreUnavailable } from "@belfry/shared/platform";
import { type Command, InvalidArgumentError } from "commander";
import type { Settings } from "../settings/settings.ts";
import { Output, warn, write } from "./output.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, notFound: 3, unavailable: 4, denied: 5 } as const;

export const EXIT_HELP = `
Exit codes: 0 done; 1 refused, or some rows or checks failed; 2 a wrong command line, setting or file;
3 not found; 4 Belfry or its store did not answer; 5 the key is missing or does not allow it.`;

export interface Session {
  belfry: Belfry;
  settings: Settings;
  out: Output;
}

// biome-ignore lint/suspicious/noExplicitAny: commander's arguments and options are typed by each handler
export type Handler = (session: Session, ...given: any[]) => Promise<unknown>;

/** Adds a command that talks to a running Belfry. A handler may answer an exit code. */
export type Define = (
  parent: Command,
  usage: string,
  description: string,
  example: string,
  handler: Handler,
) => Command;

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

function explain(error: unknown): [exit: number, message: string] {
  if (error instanceof ConnectionError)
    return [EXIT.unavailable, `${error.message} Is it running? BELFRY_URL says where to look.`];
  if (error instanceof StoreUnavailable) return [EXIT.unavailable, error.message];
  if (error instanceof Problem) return [EXIT.usage, error.detail];
  if (!(error instanceof BelfryError))
    return [error instanceof SetupError || error instanceof TypeError ? EXIT.usage : EXIT.failed, messageOf(error)];
  if (error.status === 401 && !/the token|expired/.test(error.message))
    return [EXIT.denied, "The key is missing, wrong or revoked. Put a valid one in BELFRY_API_KEY."];
  const exits: Record<number, number> = {
    401: EXIT.denied,
    403: EXIT.denied,
    404: EXIT.notFound,
    503: EXIT.unavailable,
  };
  return [
    exits[error.status] ?? EXIT.failed,
    error.message
      .replace(/\??force=true/, "--force")
      .replace('"target": null', "--reset target")
      .replace("?group=", "--group")
      .replace("all: must be true", "Give --all"),
  ];
}

export function clientOf({ url, apiKey, adminKey }: Settings, retries: number): Belfry {
  return new Belfry({ url, apiKey: apiKey ?? adminKey, retries, parse: readApiJson });
}

export function definer(readSettings: () => Settings): Define {
  return (parent, usage, description, example, handler) =>
    parent
      .command(usage)
      .description(description)
      .option("--json", "print JSON, for scripts")
      .addHelpText("after", `\nExample:\n  ${example.replaceAll("\n", "\n  ")}`)
      .action(async (...given) => {
        const { json, ...options } = given.at(-2);
        // As when `head` has read enough.
        process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? EXIT.ok : EXIT.failed));
        let exit: unknown;
        try {
          const settings = readSettings();
          exit = await handler(
            { settings, belfry: clientOf(settings, 2), out: new Output(json === true) },
            ...given.slice(0, -2),
            options,
          );
        } catch (error) {
          const [code, message] = explain(error);
          warn(`belfry: ${message}`);
          if (json && error instanceof BelfryError)
            await write(`${JSON.stringify({ error: { status: error.status, code: error.code, detail: message } })}\n`);
          exit = code;
        }
        // Client libraries leave timers behind, so it exits itself, once its output has left.
        await Promise.all(
          [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write("", resolve))),
        );
        process.exit(typeof exit === "number" ? exit : EXIT.ok);
      });
}
