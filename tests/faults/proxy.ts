import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A loopback link to a loopback port, which can be made to fail. `delayMs` is for each direction. */
export async function startProxy(toPort: number, delayMs = 0) {
  const pass = (chunk, to) => (delayMs > 0 ? setTimeout(() => to.write(chunk), delayMs) : to.write(chunk));
  const links = new Set();
  let mode = "open";
  const server = createServer({ noDelay: true }, (client) => {
    if (mode === "cut") return client.on("error", () => undefined).resetAndDestroy();
    const upstream = connect({ port: toPort, host: "127.0.0.1", noDelay: true });
    const link = {
      silent: mode === "silent",
      losesReply: false,
      end: () => [client.destroy(), upstream.destroy(), links.delete(link)],
    };
    links.add(link);
    client.on("data", (chunk) => link.silent || pass(chunk, upstream));
    upstream.on("data", (chunk) => link.silent || (link.losesReply ? link.end() : pass(chunk, client)));
    // On a half-open link, neither side learns that the other has gone.
    for (const socket of [client, upstream])
      socket.on("error", () => undefined).on("close", () => link.silent || link.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function cut() {
    mode = "cut";
    for (const link of links) link.end();
  }
  return {
    port: server.address().port,
    cut,
    /** Drops all bytes and closes nothing. Connections from before `mend` stay that way for good. */
    silence() {
      mode = "silent";
      for (const link of links) link.silent = true;
    },
    /** Each connection's next reply is dropped, and the connection with it. */
    loseReplies() {
      for (const link of links) link.losesReply = true;
    },
    mend() {
      mode = "open";
    },
    close() {
      cut();
      server.close();
    },
  };
}

/** Several links that fail as one. */
export function together(proxies) {
  const onEach = (action) => [action, () => proxies.map((proxy) => proxy[action]())];
  return Object.fromEntries(["cut", "silence", "loseReplies", "mend", "close"].map(onEach));
}
