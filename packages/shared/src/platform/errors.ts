/** A fault that only the operator can mend. The process logs the message, with no stack, and exits. */
export class SetupError extends Error {}

/** An error's message and nothing else: client libraries attach commands, and so secrets, to their errors. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message || error.name : String(error);
}
