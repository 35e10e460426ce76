import { readFileSync } from "node:fs";
import type { QueueTarget } from "@belfry/client";
import { SetupError } from "@belfry/shared/platform";
import { type Command, InvalidArgumentError, Option } from "commander";

export interface CredentialOptions {
  tokenUrl?: string;
  clientId?: string;
  clientSecret?: string;
  scope?: string;
  audience?: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
}

function fileText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be read: ${(error as NodeJS.ErrnoException).code}.`);
  }
}

export function withCredentials(command: Command): Command {
  return command
    .option("--token-url <url>", "fetch an OAuth2 token there, and send it to --url")
    .option("--client-id <id>", "for that token")
    .addOption(new Option("--client-secret <secret>", "for that token").env("OAUTH2_CLIENT_SECRET"))
    .option("--scope <scope>", "for that token")
    .option("--audience <audience>", "for that token")
    .option("--tls-ca <file>", "the only authority to trust for --url", fileText)
    .option("--tls-cert <file>", "a client certificate", fileText)
    .option("--tls-key <file>", "its private key", fileText);
}

/** The api says what is missing from either. */
export function addCredentials(target: QueueTarget | undefined, options: CredentialOptions): QueueTarget | undefined {
  const { tokenUrl, clientId, clientSecret, scope, audience, tlsCa: ca, tlsCert: cert, tlsKey: key } = options;
  const oauth2 = (tokenUrl ?? clientId ?? scope ?? audience) && { tokenUrl, clientId, clientSecret, scope, audience };
  const tls = (ca ?? cert ?? key) === undefined ? undefined : { ca, cert, key };
  if (!oauth2 && !tls) return target;
  if (!target) throw new SetupError("Credentials need --url, because a target is replaced whole.");
  return { ...target, oauth2, tls } as QueueTarget;
}
