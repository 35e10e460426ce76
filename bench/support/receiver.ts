import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { withDeadline } from "@belfry/shared/platform";

/** The wall clock, with the fractions of a millisecond that Date drops. */
export const nowMs = () => performance.timeOrigin + performance.now();

/** 20 bytes, which end in the task's number. */
export const idOf = (number: number) => `task-${String(number).padStart(15, "0")}`;

const OK = Buffer.from("HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
/** An occurrence's id ends in its schedule's, so this finds both. */
const ID_START = "task-0";
const LENGTH_HEADER = "content-length: ";

/** Counts every id. It reads sockets itself, because node:http would take as much of the machine as the sender does. */
export async function startCounter() {
  const tallies = [];
  const sockets = new Set();
  let nextNumber = 0;

  function count(number: number, atMs: number) {
    const tally = tallies.findLast(({ from }) => number >= from);
    const n = number - tally.from;
    if (!Number.isNaN(tally.arrivedAtMs[n])) return tally.repeats++;
    tally.arrivedAtMs[n] = atMs;
    tally.lastAtMs = Math.max(tally.lastAtMs, atMs);
    tally.onArrival?.(n);
    if (++tally.arrived === tally.count) tally.complete();
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    let text = "";
    socket.on("close", () => sockets.delete(socket)).on("error", () => undefined);
    socket.on("data", (chunk) => {
      text += chunk.latin1Slice();
      const headEnd = text.indexOf("\r\n\r\n");
      const numberAfter = (header) => Number.parseInt(text.substr(text.indexOf(header) + header.length, 15), 10);
      if (headEnd < 0 || text.length < headEnd + 4 + numberAfter(LENGTH_HEADER)) return;
      if (!text.includes("webhook-signature: v1,")) throw new Error("A delivery was not signed.");
      if (text.lastIndexOf("belfry-bundle: ", headEnd) < 0) count(numberAfter(ID_START), nowMs());
      else for (const [, digits] of text.matchAll(/"id":"task-(\d+)/g)) count(Number(digits), nowMs());
      text = "";
      socket.write(OK);
    });
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 8192 }), "listening");

  const notesServer = createServer((socket) => {
    sockets.add(socket);
    createInterface(socket)
      .on("error", () => undefined)
      .on("line", (line) => {
        for (const [id, atMs] of JSON.parse(line)) count(Number(id.slice(ID_START.length)), atMs);
      });
  });
  await once(notesServer.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    /** Where handlers that send no request say when they ran. */
    notesUrl: `tcp://127.0.0.1:${notesServer.address().port}`,
    /** Sets aside `count` task numbers, from `tally.from` on, and records when each arrives. */
    expect(count: number) {
      const { promise, resolve } = Promise.withResolvers();
      const tally = {
        from: nextNumber,
        count,
        arrived: 0,
        repeats: 0,
        lastAtMs: 0,
        arrivedAtMs: new Float64Array(count).fill(Number.NaN),
        complete: resolve,
        allArrived: (withinMs = 600_000) =>
          withDeadline(promise, withinMs).catch(() => {
            throw new Error(`Only ${tally.arrived} of ${count} tasks arrived.`);
          }),
      };
      nextNumber += count;
      tallies.push(tally);
      return tally;
    },
    /** Fails if any id has come twice. */
    close() {
      server.close();
      notesServer.close();
      for (const socket of sockets) socket.destroy();
      const repeats = tallies.reduce((sum, tally) => sum + tally.repeats, 0);
      if (repeats > 0) throw new Error(`${repeats} deliveries were repeats.`);
    },
  };
}
