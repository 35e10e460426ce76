import type { Schema, Typed } from "../schema.ts";
import type { RequestHeaders } from "../verify.ts";
import {
  type Answer,
  answerTo,
  failure,
  type HandlerOptions,
  MAX_BYTES,
  type ReceivedTask,
  type Receiver,
  textAnswer,
} from "./answer.ts";

/** A throw is a failed attempt, but for `GiveUp` and `Snooze`. What it returns is the answer's JSON, or a whole `Response`. */
export type Receive<Payload = unknown> = (task: Typed<ReceivedTask, Payload>) => unknown;

/** As much of Node's request as is needed. A framework may have read its body already. */
export interface NodeRequest extends AsyncIterable<Uint8Array> {
  headers: Record<string, string | string[] | undefined>;
  readableEnded?: boolean;
  body?: unknown;
  rawBody?: unknown;
}

export interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): unknown;
  end(body: string): unknown;
}

type Options<Payload> = HandlerOptions & { schema?: Schema<unknown, Payload> | undefined };

function receiverOf<Payload>(options: Options<Payload>, handle: Receive<Payload>): Receiver {
  if (typeof handle !== "function") throw new TypeError("Give { secret } first, and then the function.");
  return { ...options, schema: options.schema, handle: handle as Receive };
}

/** Nobody has been verified yet, so it reads no more than Belfry can send. */
async function readAndAnswer(
  receiver: Receiver,
  headers: RequestHeaders,
  body: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<Answer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BYTES) return textAnswer(413, "The body is larger than any that Belfry sends.");
    chunks.push(chunk);
  }
  const bytes = new Uint8Array(size);
  for (const chunk of chunks.reverse()) {
    size -= chunk.length;
    bytes.set(chunk, size);
  }
  return answerTo(receiver, headers, bytes);
}

/** A function from a `Request` to a `Response`. It verifies the delivery, parses it, and unpacks a bundle. */
export function handler<Payload = unknown>(options: Options<Payload>, handle: Receive<Payload>) {
  const receiver = receiverOf(options, handle);
  return async (request: Request): Promise<Response> => {
    if (typeof request.arrayBuffer !== "function")
      throw new TypeError("For Express and Node's own server, use nodeHandler.");
    const stream = (request.body ?? []) as AsyncIterable<Uint8Array>;
    const { status, headers, body } = await readAndAnswer(receiver, request.headers, stream);
    return new Response(body || null, { status, headers });
  };
}

/** The same for Node's own request and response, as Express and others pass them. */
export function nodeHandler<Payload = unknown>(options: Options<Payload>, handle: Receive<Payload>) {
  const receiver = receiverOf(options, handle);
  async function answer(request: NodeRequest): Promise<Answer> {
    if (!request.readableEnded) return readAndAnswer(receiver, request.headers, request);
    const raw = [request.rawBody, request.body].find((one) => typeof one === "string" || ArrayBuffer.isView(one));
    const bytes = typeof raw === "string" ? new TextEncoder().encode(raw) : (raw as Uint8Array | undefined);
    if (bytes || request.headers["content-length"] === "0")
      return readAndAnswer(receiver, request.headers, bytes ? [bytes] : []);
    throw new Error(
      "The body was parsed before Belfry's handler could verify it. Put its route before any JSON parser.",
    );
  }
  return async (request: NodeRequest, response: NodeResponse): Promise<void> => {
    const { status, headers, body } = await answer(request).catch((error) => failure(receiver, error));
    response.writeHead(status, headers);
    response.end(body);
  };
}
