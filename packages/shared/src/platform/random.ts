import { randomBytes } from "node:crypto";

let pool = "";
let used = 0;

/** Random base64url text, 6 bits a character. Drawn from a pool, because a call to the system costs microseconds. */
export function randomText(length: number): string {
  if (used + length > pool.length) {
    pool = randomBytes(3072).toString("base64url");
    used = 0;
  }
  used += length;
  return pool.slice(used - length, used);
}
