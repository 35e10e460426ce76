import { Belfry, type Caller, type Options } from "@belfry/client";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

const LEVELS: Caller["access"][] = ["read", "write", "manage", "admin"];

const { rawJSON } = JSON as { rawJSON?(text: string): unknown };

/** A number that JavaScript would round keeps its digits, in the browsers that can do that. */
function parse(text: string): unknown {
  return JSON.parse(text, (_, value, context?: { source?: string }) =>
    typeof value === "number" && rawJSON && context?.source && context.source !== String(value)
      ? rawJSON(context.source)
      : value,
  );
}

export const mayHaveRounded = (json: unknown): boolean => !rawJSON && /\d{16}|\de\+/.test(JSON.stringify(json) ?? "");

/** The api is wherever the page came from, also behind a proxy that adds a path. */
export function connect(options: Pick<Options, "apiKey" | "signal" | "timeoutMs">): Belfry {
  return new Belfry({ url: new URL(".", location.href).href, parse, retries: 0, ...options });
}

interface Session {
  belfry: Belfry;
  apiKey?: string;
  caller: Caller;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session & { may(access: Caller["access"]): boolean } {
  const session = useContext(SessionContext) as Session;
  return { ...session, may: (access) => LEVELS.indexOf(session.caller.access) >= LEVELS.indexOf(access) };
}
