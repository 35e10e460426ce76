// Gives the Python client the face of the TypeScript one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { BatchError, BelfryError, ConnectionError, RawJson } from "@belfry/client";

const ERRORS = { BatchError, BelfryError, ConnectionError, ValueError: TypeError };
/** These send nothing. */
const LAZY = /^(queue|list\w*|findTasks|audit|errors)$/;

function marked(value) {
  if (value instanceof Date) return { $date: value };
  if (value instanceof RawJson) return { $raw: value.text };
  if (Array.isArray(value)) return value.map(marked);
  return value instanceof Object
    ? Object.fromEntries(Object.entries(value).map(([name, one]) => [name, marked(one)]))
    : value;
}

const revive = (_, value) =>
  value?.$error
    ? Object.assign(Object.setPrototypeOf(new Error(), (ERRORS[value.$error] ?? Error).prototype), value)
    : value;

/** It passes the requests under `/<n>` through the nth `fetch`, and hangs up where that throws. */
async function startWire(apiUrl, fetches) {
  const server = createServer(async (request, response) => {
    const [, n, path] = /^\/(\d+)(.*)/.exec(request.url);
    const body = await buffer(request);
    try {
      const { host: _host, connection: _connection, "content-length": _length, ...headers } = request.headers;
      const sent = { method: request.method, headers, body: body.length > 0 ? body : undefined };
      const reply = await fetches[n](apiUrl + path, sent);
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(await reply.text());
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export async function startPuppet(python, mode, apiUrl) {
  const child = spawn(python, [join(import.meta.dirname, "puppet.py"), mode], { stdio: ["pipe", "pipe", "inherit"] });
  const [waiting, fetches] = [[], []];
  const wire = await startWire(apiUrl, fetches);
  createInterface(child.stdout).on("line", (line) => waiting.shift()(JSON.parse(line, revive)));

  async function ask(call) {
    child.stdin.write(`${JSON.stringify(marked(call))}\n`);
    const reply = await new Promise((resolve) => waiting.push(resolve));
    if (reply instanceof Error) throw reply;
    return reply;
  }

  const at = (options, path) =>
    new Proxy(() => undefined, {
      get: (_, name) =>
        name === Symbol.asyncIterator
          ? async function* () {
              yield* await ask({ options, path, whole: true });
            }
          : at(options, [...path, name]),
      apply: (_, __, args) =>
        LAZY.test(path.at(-1)) ? at(options, [...path, args]) : ask({ options, path: [...path, args], whole: false }),
    });

  return {
    clientWith: (through = fetch, options?) =>
      at({ url: `http://127.0.0.1:${wire.address().port}/${fetches.push(through) - 1}`, ...options }, []),
    stop() {
      child.kill();
      wire.close().closeAllConnections();
    },
  };
}
