/** A fault that only the operator can mend. The process logs the message, with no stack, and exits. */
export class SetupError extends Error {}

/** An error's message and nothing else: client libraries attach commands, and so secrets, to their errors. */
export function messageOf(error: unknown): string {
  // kafkajs has an aggregate of its own, whose message gives no cause.
  const { errors } = (error ?? {}) as { errors?: unknown[] };
  if (errors?.[0] instanceof Error) return messageOf(errors[0]);
  return error instanceof Error ? error.message || error.name : String(error);
}
