import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { Problem } from "@belfry/shared/input";
import { type Log, messageOf } from "@belfry/shared/platform";
import type { FastifyError, FastifyReply } from "fastify";
import { storeProblem } from "./store-problems.ts";

const PROBLEM_TYPE = "application/problem+json; charset=utf-8";

/** `body` is for a protocol that has its own form of errors. */
export function sendProblem(reply: FastifyReply, problem: Problem, body?: object): void {
  if (problem.status === 503 || problem.status === 429)
    reply.header("retry-after", Math.ceil((problem.retryAfterMs ?? 1) / 1000));
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  reply.code(problem.status);
  if (body) reply.send(body);
  else reply.type(PROBLEM_TYPE).send(problem.json());
}

/** Whatever was thrown, as a problem. Only a bug is logged. */
export function toProblem(error: unknown, log: Log): Problem {
  const known = error instanceof Problem ? error : storeProblem(error);
  if (known) return known;
  const { code, statusCode = 500 } = error as Partial<FastifyError>;
  if (code === "FST_ERR_BAD_URL")
    return new Problem("invalid_request", 'The path is not valid percent-encoded UTF-8. Write "%" as "%25".');
  if (statusCode < 500) return new Problem("invalid_request", `The request could not be read: ${messageOf(error)}.`);
  log.error({ stack: (error as Error).stack }, `a request failed: ${messageOf(error)}`);
  return new Problem("internal_error", "Belfry failed on this request. Its log has the cause.");
}

/** For what is not even HTTP. */
export function refuseConnection(error: NodeJS.ErrnoException, socket: Duplex): void {
  const problem =
    error.code === "HPE_HEADER_OVERFLOW"
      ? new Problem("too_large", "The URL and headers are larger than the limit of 16 KiB.")
      : new Problem(
          "invalid_request",
          "The request is not valid HTTP, or came too slowly. Percent-encode spaces and other characters in its URL.",
        );
  const body = problem.json();
  const head = `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}\r\ncontent-type: ${PROBLEM_TYPE}\r\ncontent-length: ${Buffer.byteLength(body)}`;
  if (socket.writable) socket.write(`${head}\r\nconnection: close\r\n\r\n${body}`);
  socket.destroy();
}
