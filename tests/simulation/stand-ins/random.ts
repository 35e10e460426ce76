// The product's own keeps a pool, which would carry over from one run to the next.
import { world } from "../world/world.ts";

export const randomText = (length: number): string => world.random.bytes(length).toString("base64url").slice(0, length);
