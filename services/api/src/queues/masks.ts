// A request may send back the mask of a secret, and so keep it. That never takes a secret to another host.
import { MASK, TARGETS, type Target } from "@belfry/shared/model";

type Fields = Record<string, unknown>;
export type Targets = { [Name in (typeof TARGETS)[number]]?: Target };

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const originOf = (url: unknown): string | undefined => URL.parse(String(url).trim())?.origin;

function hasMask(given: unknown): boolean {
  const { headers, oauth2, tls } = fieldsOf(given);
  return [...Object.values(fieldsOf(headers)), fieldsOf(oauth2).clientSecret, fieldsOf(tls).key].includes(MASK);
}

/** A mask that stands for nothing stays, and is then refused. */
function unmask(given: Fields, stored: Target): void {
  const [headers, oauth2, tls] = [fieldsOf(given.headers), fieldsOf(given.oauth2), fieldsOf(given.tls)];
  if ("topic" in stored ? given.topic !== stored.topic : originOf(given.url) !== originOf(stored.url)) return;
  const restore = (owner: Fields, name: string, value = MASK): unknown =>
    owner[name] === MASK && Object.assign(owner, { [name]: value });
  const known = new Map(Object.entries(stored.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
  for (const name of Object.keys(headers)) restore(headers, name, known.get(name.toLowerCase()));
  // These two also go to the token endpoint.
  if ("topic" in stored || (given.oauth2 && originOf(oauth2.tokenUrl) !== originOf(stored.oauth2?.tokenUrl))) return;
  restore(oauth2, "clientSecret", stored.oauth2?.clientSecret);
  restore(tls, "key", stored.tls?.key);
}

/** Puts the stored secrets into a body that has not been checked yet. */
export async function keepSecrets(body: unknown, readStored: () => Promise<Targets | undefined>): Promise<void> {
  const masked = TARGETS.filter((name) => hasMask(fieldsOf(body)[name]));
  const stored = masked.length > 0 ? await readStored() : undefined;
  for (const name of masked) if (stored?.[name]) unmask(fieldsOf(fieldsOf(body)[name]), stored[name]);
}
