import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { BelfryError, verify as verifySignature } from "@belfry/client";
import { limits, QUEUE_NAME } from "@belfry/shared/model";
import { type Address, aborted, formatAddress } from "@belfry/shared/platform";
import { LRUCache } from "lru-cache";
import { clientOf } from "../manage/action.ts";
import { printable } from "../manage/output.ts";
import { explainListenError } from "../services/listen-error.ts";
import type { Invocation } from "./command.ts";

export interface ListenOptions extends Address {
  secret?: string;
  status: number;
}

const groupIn = (headers: IncomingHttpHeaders): string => decodeURIComponent(String(headers["belfry-group"] ?? ""));

function isSigned(headers: IncomingHttpHeaders, body: Buffer, secret: string[]): Promise<boolean> {
  return verifySignature({ secret, headers, body }).then(
    () => true,
    () => false,
  );
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes > limits.bundleBytes) throw new Error("the body is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A receiver for trying Belfry out: it prints each delivery, and checks its signature. */
export async function listen({ settings, signal }: Invocation, options: ListenOptions): Promise<void> {
  const known = new LRUCache<string, string[]>({ max: 1000 });

  /** A string says why there are none. */
  async function fetchSecrets(queue: string, group: string): Promise<string[] | string> {
    try {
      const client = clientOf(settings, 0).queue(queue);
      // A group that is no endpoint has none, and a task with a target of its own is signed with the queue's.
      const ofGroup = group ? await client.groups.signingSecrets(group).catch(() => []) : [];
      const secrets = [...ofGroup, ...(await client.signingSecrets())];
      known.set(`${queue}/${group}`, secrets);
      return secrets;
    } catch (error) {
      return `${error instanceof BelfryError ? `${settings.url} answered ${error.status}` : `no answer from ${settings.url}`}; set BELFRY_URL and BELFRY_API_KEY, or pass --secret`;
    }
  }

  async function verify(headers: IncomingHttpHeaders, body: Buffer): Promise<{ accepted: boolean; verdict: string }> {
    const [queue, group] = [String(headers["belfry-queue"] ?? ""), groupIn(headers)];
    if (!QUEUE_NAME.test(queue) || !headers["webhook-signature"]) return { accepted: false, verdict: "NOT SIGNED" };
    if (await isSigned(headers, body, known.get(`${queue}/${group}`) ?? []))
      return { accepted: true, verdict: "signature verified" };
    const secrets = options.secret ? [options.secret] : await fetchSecrets(queue, group);
    if (typeof secrets === "string") return { accepted: true, verdict: `signature not checked (${secrets})` };
    const accepted = await isSigned(headers, body, secrets);
    return { accepted, verdict: accepted ? "signature verified" : "BAD SIGNATURE" };
  }

  const server = createServer(async (request, response) => {
    const { headers } = request;
    const arrived = new Date();
    try {
      const body = await readBody(request);
      const { accepted, verdict } = await verify(headers, body);
      const group = groupIn(headers) && ` in the group ${groupIn(headers)}`;
      const task = headers["belfry-task-id"]
        ? `${headers["belfry-queue"]}/${decodeURIComponent(String(headers["belfry-task-id"]))}${group}, attempt ${headers["belfry-attempt"]}, ${arrived.getTime() - Date.parse(String(headers["belfry-run-at"]))} ms after runAt, `
        : "";
      console.log(printable(`${arrived.toISOString()} ${request.method} ${request.url}: ${task}${verdict}`));
      if (body.length > 0) console.log(`  ${printable(body.toString())}`);
      response.writeHead(accepted ? options.status : 401).end();
    } catch {
      response.writeHead(400).end();
    }
  });
  await once(server.listen(options.port, options.host), "listening").catch((error) =>
    explainListenError(error, options, "--port"),
  );
  console.log(
    `Listening for deliveries on http://${formatAddress({ host: options.host, port: (server.address() as AddressInfo).port })}`,
  );
  await aborted(signal);
  server.close().closeAllConnections();
}
