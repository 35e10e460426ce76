import { type Address, formatAddress, SetupError } from "@belfry/shared/platform";

/** Turns a failure to listen into a line that names the setting. */
export function explainListenError(error: NodeJS.ErrnoException, address: Address, setting = "BELFRY_LISTEN"): never {
  if (error.syscall !== "listen" && error.syscall !== "getaddrinfo") throw error;
  const cause = error.code === "EADDRINUSE" ? "another process is listening there" : error.code;
  throw new SetupError(`Cannot listen on ${formatAddress(address)}: ${cause}. Choose another address with ${setting}.`);
}
