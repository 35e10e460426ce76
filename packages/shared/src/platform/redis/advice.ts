import { once } from "node:events";
import { connect } from "node:net";
import type { Address } from "../address.ts";
import { messageOf } from "../errors.ts";

const GREETING_MS = 300;

/** By the first pattern that fits. */
const ADVICE: [RegExp, string][] = [
  [/No such master/, "The sentinels answered, but know no master by the name in the URL."],
  [/sentinel.*(NOAUTH|WRONGPASS)/, "Set BELFRY_REDIS_SENTINEL_PASSWORD to the sentinels' password."],
  [/unknown command .sentinel/i, "That is not a sentinel. List the sentinels' ports, or begin the URL with redis://."],
  [/NOAUTH|WRONGPASS/, "Put the data nodes' password in the URL, as in ://:password@host."],
  [/refresh slots/, "If it is running, check the password, and that it has cluster-enabled yes."],
  [/ETIMEDOUT/, "If it is running, check that the URL begins with rediss only where it speaks TLS."],
];

/**
 * What a Redis says to a connection that it will not serve, as in protected mode. It hangs up at once, so a client
 * that has begun to write sees only a broken pipe. This one writes nothing.
 */
export async function refusalAt(address: Address): Promise<string | undefined> {
  const socket = connect(address);
  const [greeting] = await once(socket, "data", { signal: AbortSignal.timeout(GREETING_MS) }).catch(() => []);
  socket.destroy();
  return /^-([A-Z]+ [ -~]*)/.exec(String(greeting))?.[1];
}

/** A connection error, with the mistake in the settings that usually causes it. */
export function withAdvice(error: unknown): string {
  const message = messageOf(error);
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1];
  return advice ? `${message.replace(/\.$/, "")}. ${advice}` : message;
}
