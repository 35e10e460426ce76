import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { programForTests } from "./programs.ts";

/** A certificate for localhost that is its own authority, for servers and clients alike. Answers paths, and `pem`, their texts. */
export async function selfSigned(dir: string, name: string, more: string[] = []) {
  const [cert, key] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  const subject = ["-subj", `/CN=${name}`, "-addext", "subjectAltName=DNS:localhost,DNS:hook.test,IP:127.0.0.1"];
  const args = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-out", cert, "-keyout", key];
  execFileSync(await programForTests("openssl"), [...args, ...subject, ...more], { stdio: "pipe" });
  const [certText, keyText] = [cert, key].map((file) => readFileSync(file, "utf8"));
  return { ca: cert, cert, key, pem: { ca: certText, cert: certText, key: keyText } };
}

/** The same, but signed by an `authority` that one of these two made. */
export const signedBy = (authority, dir: string, name: string) =>
  selfSigned(dir, name, ["-CA", authority.cert, "-CAkey", authority.key]);
