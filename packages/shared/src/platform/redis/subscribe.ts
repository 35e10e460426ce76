import { sleep } from "../wait.ts";
import { createClient, type RedisSettings } from "./client.ts";

/** Hears `channels` until `signal` aborts. Messages are lost during an outage, so they can only be hints. `onJoin` is told when none can be missed any more, after each outage. */
export async function subscribe(
  settings: RedisSettings,
  channels: string[],
  hear: (channel: string, message: string) => void,
  signal: AbortSignal,
  onJoin?: () => void,
): Promise<void> {
  const client = createClient(settings);
  const join = (): Promise<unknown> => client.subscribe(...channels).catch(() => undefined);
  // The main connection reports outages.
  client.on("error", () => undefined);
  client.on("ready", () => join().then(onJoin));
  client.on("message", hear);
  while (!signal.aborted) {
    await sleep(2000, signal);
    // Subscribing again changes nothing, but it needs an answer, and so exposes a half-open socket.
    await join();
  }
  client.disconnect();
}
