import { TargetGuard } from "@belfry/shared/platform";
import { expect, test } from "vitest";
import { Connections } from "./connections.ts";
import { failureOf } from "./failure.ts";
import { requestToken } from "./token-request.ts";

const errorOf = (code, more = {}) => Object.assign(new Error(code), { code, ...more });

test.each([
  ["shortage", errorOf("EADDRNOTAVAIL", { address: "10.0.0.1" })],
  ["connection", errorOf("EADDRNOTAVAIL", { address: "::1" })],
  ["shortage", new AggregateError([errorOf("ENETUNREACH"), errorOf("ENOBUFS")])],
  ["shortage", new Error("the proxy cannot be reached", { cause: errorOf("EMFILE") })],
  ["timeout", errorOf("UND_ERR_CONNECT_TIMEOUT")],
  ["tls", errorOf("DEPTH_ZERO_SELF_SIGNED_CERT")],
])("the class %s: %o", (errorClass, error) => expect(failureOf(error, "connection").errorClass).toBe(errorClass));

test.each([
  ["token", /is not a private address/, async () => ["10.0.0.1", "203.0.113.5"]],
  ["token", /could not be resolved/, () => Promise.reject(errorOf("ENOTFOUND"))],
  ["shortage", /run out of files/, () => Promise.reject(errorOf("EMFILE"))],
])("no secret leaves in clear for a name that may be public: %s, %s", async (errorClass, message, resolve) => {
  const guard = new TargetGuard({ namespace: "t", hasKafka: false, ownServers: () => [], resolve });
  const connections = Object.assign(new Connections(guard), { agentFor: () => expect.unreachable() });
  const oauth2 = { tokenUrl: "http://login.example.com/", clientId: "a", clientSecret: "b" };
  const failure = await requestToken(connections, oauth2, undefined).catch((error) => failureOf(error, "token"));
  expect(failure).toMatchObject({ errorClass, error: expect.stringMatching(message) });
});
