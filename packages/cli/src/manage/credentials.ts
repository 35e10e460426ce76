import type { QueueTarget } from "@belfry/client";
import { OAUTH2_AUTHS } from "@belfry/shared/model";
import { SetupError } from "@belfry/shared/platform";
import { type Command, InvalidArgumentError, Option } from "commander";
import { EXIT } from "./action.ts";
import { fileBytes } from "./options.ts";

export interface CredentialOptions {
  tokenUrl?: string;
  clientId?: string;
  clientSecret?: string;
  scope?: string;
  audience?: string;
  tokenAuth?: string;
  tokenParam?: Record<string, string>;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  replaceTarget?: boolean;
}

const fileText = (path: string): string => String(fileBytes(path));

function param(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name || value === undefined) throw new InvalidArgumentError("Write it like resource=https://api.example.com.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} is given twice, and can have one value.`);
  return { ...earlier, [name]: value };
}

export function withCredentials(command: Command): Command {
  return command
    .option("--token-url <url>", "fetch an OAuth2 token there, and send it to --url")
    .option("--client-id <id>", "for that token")
    .addOption(new Option("--client-secret <secret>", "for that token").env("OAUTH2_CLIENT_SECRET"))
    .option("--scope <scope>", "for that token")
    .option("--audience <audience>", "for that token")
    .addOption(new Option("--token-auth <way>", "how the id and the secret are sent").choices(OAUTH2_AUTHS))
    .option("--token-param <name=value>", "a further field for that token; may be repeated", param)
    .option("--tls-ca <file>", "the only authority to trust for --url", fileText)
    .option("--tls-cert <file>", "a client certificate", fileText)
    .option("--tls-key <file>", "its private key", fileText)
    .option("--replace-target", "let --url drop what the target has and is not given again, such as headers");
}

export const withRotation = (command: Command): Command =>
  command
    .option("--rotate", "make a new one first")
    .option("--overlap <duration>", "how long the old ones then go on signing; 24h by default")
    .hook("preAction", (asked) => {
      const { rotate, overlap } = asked.opts();
      if (overlap && !rotate) asked.error("--overlap needs --rotate.", { exitCode: EXIT.usage });
    });

/** The paths of what a target has and its replacement lacks. */
function partsLost(before: object | undefined, after: object): string[] {
  return Object.entries(before ?? {}).flatMap(([name, value]) => {
    const next = Object.entries(after).find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1];
    if (next === undefined) return name;
    return typeof value === "object" ? partsLost(value, next ?? {}).map((path) => `${name}.${path}`) : [];
  });
}

export function refuseLoss(before: object | undefined, after: object | undefined, options: CredentialOptions): void {
  const dropped = after && !options.replaceTarget ? partsLost(before, after) : [];
  if (dropped.length > 0)
    throw new SetupError(
      `A target is replaced whole, and this one would lose its ${dropped.join(", ")}. Give them again, or add --replace-target.`,
    );
}

/** The api says what is missing from either. */
export function addCredentials(target: QueueTarget | undefined, options: CredentialOptions): QueueTarget | undefined {
  const { tokenUrl, clientId, clientSecret, scope, audience, tlsCa: ca, tlsCert: cert, tlsKey: key } = options;
  const given = { tokenUrl, clientId, scope, audience, auth: options.tokenAuth, params: options.tokenParam };
  const oauth2 = Object.values(given).some(Boolean) ? { ...given, clientSecret } : undefined;
  const tls = (ca ?? cert ?? key) === undefined ? undefined : { ca, cert, key };
  if (!oauth2 && !tls) return target;
  if (!target) throw new SetupError("Credentials need --url, because a target is replaced whole.");
  return { ...target, oauth2, tls } as QueueTarget;
}
