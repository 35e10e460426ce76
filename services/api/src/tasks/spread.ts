import { hash } from "node:crypto";

/** An offset within the window, always the same for one id. */
export function spreadMs(id: string, windowMs: number): number {
  return windowMs === 0 ? 0 : hash("sha256", id, "buffer").readUIntBE(0, 6) % windowMs;
}
