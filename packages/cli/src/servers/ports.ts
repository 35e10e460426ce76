import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { type Address, SetupError } from "@belfry/shared/platform";

/** Rejects with the reason if nothing could listen there. */
export async function tryListen(address: Address): Promise<void> {
  const server = createServer().listen(address);
  await once(server, "listening");
  await once(server.close(), "close");
}

/**
 * A port is free until its server has started, and another process could choose it meanwhile. So whoever chooses one
 * holds the UDP port of that number until it exits.
 */
async function reserve({ host, port }: Address): Promise<void> {
  const socket = createSocket("udp4").bind(port, host).unref();
  try {
    await once(socket, "listening");
    await tryListen({ host, port });
  } catch (error) {
    socket.close();
    throw error;
  }
}

/** Below the range of outgoing connections, one of which could otherwise take the port before its server does. */
export async function freePort(draw = (): number => randomInt(12_000, 32_000)): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = draw();
    const [{ status }] = await Promise.allSettled([reserve({ host: "127.0.0.1", port })]);
    if (status === "fulfilled") return port;
  }
  throw new SetupError("Found no free port on 127.0.0.1 between 12000 and 32000.");
}
