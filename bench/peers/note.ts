import { connect } from "node:net";

/** An empty handler. It only notes when it ran, and tells the counter ten times a second. */
export function noter(url: string) {
  const [socket, notes] = [connect(Number(new URL(url).port), "127.0.0.1"), []];
  setInterval(() => notes.length > 0 && socket.write(`${JSON.stringify(notes.splice(0))}\n`), 100);
  return async (id: string) => void notes.push([id, performance.timeOrigin + performance.now()]);
}
