/** Amounts are counted in this many parts of a millisecond: finer than any text that the readers take. */
const DIGITS = 120;
const PER_MS = 10n ** BigInt(DIGITS);

/** `decimal` times `unitMs` times ten to the `exponent`, exactly. A double would make 1.1 s into 1100.0000000000002 ms. */
export function exactAmount(decimal: string, unitMs: number, exponent = 0): bigint {
  const [whole = "", fraction = ""] = decimal.split(/[.,]/);
  return BigInt(whole + fraction) * BigInt(unitMs) * 10n ** BigInt(DIGITS - fraction.length + exponent);
}

/** Up, because a task must never be early. */
export function roundUpToMs(amount: bigint): number {
  return Number((amount + PER_MS - 1n) / PER_MS);
}

export const MAX_TEXT_LENGTH = 100;
