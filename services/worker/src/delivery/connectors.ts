import { isIP, type LookupFunction, type Socket } from "node:net";
import type { SecureContext, TLSSocket } from "node:tls";
import { addressOf, type DeliveryProxy, formatAddress } from "@belfry/shared/platform";
import { buildConnector, Client } from "undici";
import { watchReplyHeads } from "./reply-heads.ts";

const RECHECK_AFTER_MS = 500;
/** For each address of a host but its last. Node's own 250 ms is less than a round trip to a distant one. */
const CONNECT_TO_ONE_MS = 2500;
const TUNNEL_WITHIN_MS = 10_000;

type Connector = buildConnector.connector;

const protocolOf = (socket: Socket): unknown => (socket as TLSSocket).alpnProtocol;

/**
 * Offers HTTP/2 only to a server that does not choose HTTP/1.1. Most would choose HTTP/2 if they could, and there one
 * broken connection fails every attempt that shares it.
 */
function preferringHttp1(origin: URL, build: (allowH2: boolean) => Connector): Connector {
  const http1 = build(false);
  if (origin.protocol !== "https:") return http1;
  let either: Connector | undefined;
  return (options, done) => {
    if (either) return either(options, done);
    http1(options, (...outcome) => {
      const [error, socket] = outcome;
      const isDeclined = socket
        ? !protocolOf(socket)
        : /NO_APPLICATION_PROTOCOL/.test((error as { code?: string }).code ?? "");
      if (!isDeclined) return done(...outcome);
      socket?.destroy();
      either ??= build(true);
      either(options, done);
    });
  };
}

/** Connects once `check` has passed. A burst opens hundreds of connections at once, and they share one check. */
function afterCheck(check: () => Promise<unknown>, connect: Connector): Connector {
  let checking: Promise<unknown>;
  let checkedAtMs = Number.NEGATIVE_INFINITY;
  return (options, done) => {
    if (performance.now() - checkedAtMs > RECHECK_AFTER_MS) [checking, checkedAtMs] = [check(), performance.now()];
    checking
      .then(() =>
        connect(options, (...outcome) => {
          if (outcome[1] && protocolOf(outcome[1]) !== "h2") watchReplyHeads(outcome[1]);
          done(...outcome);
        }),
      )
      .catch((error) => done(error, null));
  };
}

/** Connects only to addresses that the guard has passed. It wraps the connector because an IP literal skips `lookup`. */
export function directConnector(
  origin: URL,
  addressesToCall: () => Promise<string[]>,
  secureContext?: SecureContext,
): Connector {
  let passed: { address: string; family: number }[] = [];
  const lookup: LookupFunction = (_host, _options, done) => process.nextTick(done, null, passed);
  async function check(): Promise<void> {
    passed = (await addressesToCall()).map((address) => ({ address, family: isIP(address) }));
  }
  const options = { lookup, secureContext, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: CONNECT_TO_ONE_MS };
  return afterCheck(
    check,
    preferringHttp1(origin, (allowH2) => buildConnector({ ...options, allowH2 })),
  );
}

/** An https target gets a tunnel. For an http one this connects to the proxy, and each request must name its whole URL. */
export function proxyConnector(
  origin: URL,
  check: () => Promise<void>,
  proxy: DeliveryProxy,
  secureContext?: SecureContext,
): Connector {
  const via = new URL(proxy.origin);
  const toProxy = buildConnector({});
  const unreachable = (cause: Error): Error => new Error(`the proxy cannot be reached: ${cause.message}`, { cause });

  const plain: Connector = (_, done) =>
    toProxy({ protocol: via.protocol, host: via.host, hostname: addressOf(via).host, port: via.port }, (...outcome) =>
      outcome[0] ? done(unreachable(outcome[0]), null) : done(...outcome),
    );

  async function tunnel(inTunnel: Connector, ...[options, done]: Parameters<Connector>): Promise<void> {
    const path = formatAddress(addressOf(origin));
    const client = new Client(via, { connect: toProxy, headersTimeout: TUNNEL_WITHIN_MS });
    try {
      const headers = { host: path, "proxy-authorization": proxy.authorization };
      const { statusCode, socket } = await client.connect({ path, headers });
      if (statusCode === 200) return inTunnel({ ...options, httpSocket: socket as never }, done);
      socket.on("error", () => undefined).destroy();
      done(new Error(`the proxy answered ${statusCode} to a tunnel`), null);
    } catch (error) {
      done(unreachable(error as Error), null);
    } finally {
      void client.destroy();
    }
  }

  const build = (allowH2: boolean): Connector =>
    origin.protocol === "https:" ? tunnel.bind(undefined, buildConnector({ secureContext, allowH2 })) : plain;
  return afterCheck(check, preferringHttp1(origin, build));
}
