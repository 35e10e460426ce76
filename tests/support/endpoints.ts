// What a company has around Belfry, each on loopback until its test has finished.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

async function serve(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** It grants `token-1`, `token-2` and so on, unless `answer` gives a status and a body. */
export async function startTokenEndpoint({ expiresIn = 3600, answer = (_request) => undefined } = {}) {
  const [requests, granted] = [[], []];
  const server = createServer(async (incoming, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(incoming)));
    requests.push({ form, authorization: incoming.headers.authorization });
    const [status, body] = answer(requests.at(-1)) ?? [200];
    if (!body) granted.push({ token: `token-${granted.length + 1}`, untilMs: Date.now() + 1000 * expiresIn });
    response
      .writeHead(status)
      .end(body ?? JSON.stringify({ access_token: granted.at(-1).token, expires_in: expiresIn }));
  });
  const tokenUrl = `http://127.0.0.1:${await serve(server)}/token`;
  return { requests, granted, oauth2: { tokenUrl, clientId: "belfry", clientSecret: "the client's secret+" } };
}

/** With `clientCa`, it demands a certificate from that authority. `clients` has the name in each request's. */
export async function startTlsReceiver({ cert, key }, clientCa?: string) {
  const clients = [];
  const server = createTlsServer({ cert, key, ca: clientCa, requestCert: Boolean(clientCa) }, (incoming, response) => {
    clients.push(incoming.socket.getPeerCertificate().subject?.CN);
    incoming.resume().on("end", () => response.end());
  });
  const port = await serve(server);
  return { clients, port, url: `https://127.0.0.1:${port}/` };
}

/** It takes every name for loopback. `seen` has the method and target of each request. */
export async function startHttpProxy(login: string) {
  const seen = [];
  function admits({ method, url, headers }) {
    seen.push(`${method} ${url}`);
    return headers["proxy-authorization"] === `Basic ${btoa(login)}`;
  }
  const server = createServer((incoming, response) => {
    if (!admits(incoming)) return response.writeHead(407).end();
    const { port, pathname: path } = new URL(incoming.url);
    const { "proxy-authorization": _, ...headers } = incoming.headers;
    const onward = request({ host: "127.0.0.1", port, path, headers, method: incoming.method }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => response.writeHead(502).end()));
  }).on("connect", (incoming, socket) => {
    socket.on("error", () => undefined);
    if (!admits(incoming)) return socket.end("HTTP/1.1 407 Who?\r\n\r\n");
    const onward = connect(Number(incoming.url.split(":").at(-1)), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    }).on("error", () => socket.end("HTTP/1.1 502 Gone\r\n\r\n"));
  });
  return { seen, port: await serve(server) };
}

/** An OTLP receiver. `env` has Belfry send to it, in JSON. */
export async function startCollector() {
  const [spans, bodies] = [[], []];
  const server = createServer(async (incoming, response) => {
    bodies.push({ path: incoming.url, type: incoming.headers["content-type"], text: await text(incoming) });
    response.end();
    if (bodies.at(-1).type !== "application/json") return;
    const valuesOf = (all) => Object.fromEntries(all.map(({ key, value }) => [key, Object.values(value)[0]]));
    for (const { resource, scopeSpans } of JSON.parse(bodies.at(-1).text).resourceSpans)
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, attributes: valuesOf([...resource.attributes, ...span.attributes]) });
  });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${await serve(server)}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_SCHEDULE_DELAY: "50",
  };
  return { spans, bodies, env };
}
