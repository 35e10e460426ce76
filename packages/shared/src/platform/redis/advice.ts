import { messageOf } from "../errors.ts";

/** By the first pattern that fits. ioredis calls sentinels "unreachable" whatever they answered. */
const ADVICE: [RegExp, string][] = [
  [/No such master/, "The sentinels answered, but know no master by the name in the URL."],
  [/sentinels.*(NOAUTH|WRONGPASS)/, "Set BELFRY_REDIS_SENTINEL_PASSWORD to the sentinels' password."],
  [/unknown command .sentinel/i, "That is not a sentinel. List the sentinels' ports, or begin the URL with redis://."],
  [/NOAUTH|WRONGPASS/, "Put the data nodes' password in the URL, as in ://:password@host."],
  [/refresh slots/, "If it is running, check the password, and that it has cluster-enabled yes."],
  [/ETIMEDOUT/, "If it is running, check that the URL begins with rediss only where it speaks TLS."],
];

/** A connection error, with the mistake in the settings that usually causes it. */
export function withAdvice(error: unknown): string {
  const message = messageOf(error);
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1];
  return advice
    ? `${message.replace(/^All sentinels are unreachable.*Last error: /, "").replace(/\.$/, "")}. ${advice}`
    : message;
}
