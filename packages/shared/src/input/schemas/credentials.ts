import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { limits, MASK, OAUTH2_AUTHS, type OAuth2, type Target, type Tls } from "@belfry/shared/model";
import { z } from "zod";
import { numberText } from "../json.ts";
import { quote, Refusal } from "../refusal.ts";
import { field, fields } from "./check.ts";
import { readUrl, targetFields, toTarget } from "./target.ts";
import { withoutNulls } from "./values.ts";

// No message here repeats a value.
const IS_MASK = new Refusal("is the mask from a reply; send the real value");
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

function readText(value: unknown): string | Refusal {
  const text = numberText(value) ?? value;
  if (typeof text !== "string" || !/\S/.test(text)) return new Refusal("must be a string that is not empty");
  if (text === MASK) return IS_MASK;
  if (Buffer.byteLength(text) > limits.urlBytes)
    return new Refusal(`is longer than the limit of ${limits.urlBytes} bytes`);
  return /[\p{Cc}\p{Cs}]/u.test(text.trim()) ? new Refusal("has a line break or a control character") : text.trim();
}

/** As a file has it, or as an environment variable may, with `\n` written out. */
function readPem(value: unknown): string | Refusal {
  if (value === MASK) return IS_MASK;
  if (typeof value !== "string" || !value.includes("-----BEGIN "))
    return new Refusal('must be PEM text, which begins "-----BEGIN", and not the path of a file');
  if (Buffer.byteLength(value) > limits.pemBytes)
    return new Refusal(`is longer than the limit of ${limits.pemBytes} bytes`, true);
  const lines = value.split(/\\r\\n|\\n|[\r\n]/).map((line) => line.trim());
  return `${lines.filter(Boolean).join("\n")}\n`;
}

function succeeds(read: () => unknown): boolean {
  try {
    read();
    return true;
  } catch {
    return false;
  }
}

function readCertificates(value: unknown): string | Refusal {
  const pem = readPem(value);
  if (pem instanceof Refusal) return pem;
  if (pem.includes("PRIVATE KEY-----"))
    return new Refusal("has a private key in it, and is not masked in replies; keep only the certificates");
  const blocks = pem.match(CERTIFICATE) ?? [];
  const isWhole = blocks.length === pem.split("-----BEGIN ").length - 1;
  return isWhole && blocks.every((block) => succeeds(() => new X509Certificate(block)))
    ? `${blocks.join("\n")}\n`
    : new Refusal("is not a well-formed certificate, or a list of them");
}

function readKey(value: unknown): string | Refusal {
  const pem = readPem(value);
  if (pem instanceof Refusal) return pem;
  if (/ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED/.test(pem))
    return new Refusal("has a passphrase; take that off with `openssl pkey`");
  return succeeds(() => createPrivateKey(pem)) ? pem : new Refusal("is not a well-formed private key");
}

function faultOf({ ca, cert, key }: Tls): [path: string[], message: string] | undefined {
  if (!cert !== !key) return cert ? [["key"], "is required with cert"] : [["cert"], "is required with key"];
  if (!cert || !key) return ca ? undefined : [[], "must have ca, or cert and key"];
  if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)))
    return [["key"], "does not match the certificate, which must be the first in cert"];
  return succeeds(() => createSecureContext({ cert, key })) ? undefined : [["cert"], "is too weak for TLS"];
}

function readParams(value: unknown): Record<string, string> | Refusal {
  if (Object.getPrototypeOf(value) !== Object.prototype)
    return new Refusal('must be an object, like {"resource": "https://api.example.com"}');
  const given = Object.entries(value as object).filter(([, text]) => text !== null);
  if (given.length > limits.headers) return new Refusal(`has more than the limit of ${limits.headers} fields`);
  const params: [string, string][] = [];
  for (const [name, raw] of given.sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (!/^[\x21-\x7e]{1,200}$/.test(name)) return new Refusal(`${quote(name)} is not a field's name`);
    if (/^(client_id|client_secret|scope|audience)$/.test(name))
      return new Refusal(`${quote(name)} has a field of its own in oauth2; give it there`);
    const text = readText(raw);
    if (text instanceof Refusal) return new Refusal(`the value of ${quote(name)} ${text.message}`);
    params.push([name, text]);
  }
  return Object.fromEntries(params);
}

const text = (description: string) => field(readText, { type: "string", description });

const tls = fields({
  ca: field(readCertificates, { type: "string", description: "The only authorities to trust, in PEM." }).nullish(),
  cert: field(readCertificates, { type: "string", description: "A client certificate, in PEM." }).nullish(),
  key: field(readKey, { type: "string", description: "Its private key, in PEM. Masked in replies." }).nullish(),
})
  .meta({ title: "TlsInput" })
  .transform(({ ca, cert, key }, context): Tls => {
    const given = { ca: ca ?? undefined, cert: cert ?? undefined, key: key ?? undefined };
    const fault = faultOf(given);
    if (fault) context.addIssue({ code: "custom", path: fault[0], message: fault[1] });
    return given;
  });

const oauth2 = fields({
  tokenUrl: field(readUrl, { type: "string", description: "Of the client credentials grant." }),
  clientId: text("Who Belfry is there."),
  clientSecret: text("Masked in replies."),
  scope: text("Separated by spaces.").nullish(),
  audience: text("For providers that need one.").nullish(),
  auth: z
    .enum(OAUTH2_AUTHS)
    .meta({ description: "How the id and the secret are sent. By default `basic` is tried, and then `form`." })
    .nullish(),
  params: field(readParams, {
    title: "OAuth2ParamsInput",
    type: "object",
    additionalProperties: { type: "string" },
    description: "Further fields of the request, such as `resource`.",
  }).nullish(),
})
  .meta({ title: "OAuth2Input" })
  .transform(
    ({ tokenUrl, clientId, clientSecret, ...rest }): OAuth2 => ({
      tokenUrl,
      clientId,
      clientSecret,
      ...withoutNulls(rest),
    }),
  );

/** A queue's `target`, `onFailure` or `onSuccess`. */
export const queueTarget = fields({ ...targetFields, oauth2: oauth2.nullish(), tls: tls.nullish() })
  .meta({
    title: "QueueTargetInput",
    description: "Where to deliver: `{url, method?, headers?, oauth2?, tls?}` or `{topic, key?, headers?}`.",
  })
  .transform(({ oauth2, tls, ...plain }, context): Target => {
    const target = toTarget(plain, context);
    const refuse = (name: string, message: string): never => {
      context.addIssue({ code: "custom", path: [name], message });
      return z.NEVER;
    };
    if (!oauth2 && !tls) return target;
    if (!("url" in target)) return refuse(oauth2 ? "oauth2" : "tls", "needs a url");
    if (tls && ![target.url, oauth2?.tokenUrl].some((url) => /^https:/i.test(url ?? "")))
      return refuse("tls", "needs a url that begins with https://");
    if (oauth2 && Object.keys(target.headers ?? {}).some((name) => name.toLowerCase() === "authorization"))
      return refuse("oauth2", "sets the Authorization header, so take that out of headers");
    return { ...target, oauth2: oauth2 ?? undefined, tls: tls ?? undefined };
  });
