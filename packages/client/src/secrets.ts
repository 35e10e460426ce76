// The signing secrets of a queue or a group, by its path.
import type { Transport } from "./transport.ts";
import type { Rotation } from "./types.ts";

export async function readSecrets(transport: Transport, owner: string): Promise<string[]> {
  return (await transport.json<{ secrets: string[] }>("GET", `${owner}/signing-secrets`)).secrets;
}

export async function rotateSecret(transport: Transport, owner: string, rotation: Rotation): Promise<string[]> {
  const call = { body: rotation, repeatable: rotation.secret !== undefined };
  return (await transport.json<{ secrets: string[] }>("POST", `${owner}/signing-secrets/rotate`, call)).secrets;
}
