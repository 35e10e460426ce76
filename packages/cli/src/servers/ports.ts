import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { type Address, SetupError } from "@belfry/shared/platform";

const given = new Set<number>();

/** Rejects with the reason if nothing could listen there. */
export async function tryListen(address: Address): Promise<void> {
  const server = createServer().listen(address);
  await once(server, "listening");
  await once(server.close(), "close");
}

/** Below the range of outgoing connections, one of which could otherwise take the port before its server does. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = randomInt(12_000, 32_000);
    if (given.has(port)) continue;
    given.add(port);
    if (
      await tryListen({ host: "127.0.0.1", port }).then(
        () => true,
        () => false,
      )
    )
      return port;
  }
  throw new SetupError("Found no free port on 127.0.0.1 between 12000 and 32000.");
}
