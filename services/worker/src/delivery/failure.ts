import type { ErrorClass } from "@belfry/shared/model";
import { ForbiddenTarget, messageOf } from "@belfry/shared/platform";
import type { Reply } from "./reply.ts";

type SystemError = Error & { code?: string; reason?: string; address?: string; errors?: SystemError[] };

const SHORTAGES: Record<string, string> = {
  EMFILE: "files",
  ENFILE: "files",
  // What a lookup of a name says when it gets no file.
  EBUSY: "files",
  EADDRINUSE: "ports",
  EADDRNOTAVAIL: "ports",
  EAGAIN: "ports",
  ENOBUFS: "memory",
  ENOMEM: "memory",
  EAI_MEMORY: "memory",
};
const TLS_CODE = /^ERR_(SSL|TLS)_|CERT|SIGNATURE/;

/** What the worker has run out of, by the error or by any that led to it. */
function shortageIn({ code = "", address, cause, errors = [] }: SystemError): string | undefined {
  // A machine without IPv6 says the same, and always will.
  const own = code === "EADDRNOTAVAIL" && address?.includes(":") ? undefined : SHORTAGES[code];
  const earlier = [cause, ...errors].filter((one) => one instanceof Error);
  return own ? `the worker has run out of ${own} (${code})` : earlier.map(shortageIn).find(Boolean);
}

/** `usual` is the class of an error that says nothing more particular. */
export function failureOf(error: SystemError, usual: ErrorClass): Reply {
  if (error instanceof ForbiddenTarget) return { kind: "failed", errorClass: "forbidden", error: error.message };
  const shortage = shortageIn(error);
  if (shortage) return { kind: "failed", errorClass: "shortage", error: shortage };
  const own = TLS_CODE.test(error.code ?? "") ? "tls" : /TIME(D_?)?OUT/.test(error.code ?? "") ? "timeout" : usual;
  return { kind: "failed", errorClass: own, error: describeError(error) };
}

/** OpenSSL's own messages begin with a memory address and end with a line of its source. */
export function describeError(error: SystemError): string {
  if (error.code === "UND_ERR_HEADERS_OVERFLOW") return "the reply's headers are larger than the limit of 64 KiB";
  if (!error.code?.startsWith("ERR_SSL_")) return messageOf(error);
  const isPlain = /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(error.code);
  return isPlain
    ? "the target does not speak TLS; should its URL begin with http://?"
    : `TLS failed: ${error.reason ?? error.code}`;
}
