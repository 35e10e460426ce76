import { randomBytes } from "node:crypto";
import { SECRET_PREFIX } from "@belfry/shared/model";

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString("base64");
}
