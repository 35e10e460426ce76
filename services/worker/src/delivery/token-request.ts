import { HOUR_MS, type OAuth2, SECOND_MS, type Tls } from "@belfry/shared/model";
import { ForbiddenTarget } from "@belfry/shared/platform";
import { z } from "zod";
import type { Connections } from "./connections.ts";
import { excerptOf } from "./excerpt.ts";
import { describeError } from "./http.ts";

const ANSWER_WITHIN_MS = 10_000;
const MAX_BYTES = 64 * 1024;
/** Where the endpoint does not say. A 401 ends a token sooner. */
const DEFAULT_LIFE_MS = HOUR_MS;

/** Providers differ in where they want the client's id and secret. */
export type Login = "header" | "form";

export interface Granted {
  token: string;
  lifeMs: number;
  login: Login;
}

const grant = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

function requestOf({ clientId, clientSecret, scope, audience }: OAuth2, login: Login) {
  const form = new URLSearchParams({
    grant_type: "client_credentials",
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(login === "form" && { client_id: clientId, client_secret: clientSecret }),
  });
  const basic = btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`);
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    accept: "application/json",
    "user-agent": "Belfry",
    ...(login === "header" && { authorization: `Basic ${basic}` }),
  };
  return { headers, body: String(form), secrets: [clientSecret, basic] };
}

async function post(connections: Connections, oauth2: OAuth2, tls: Tls | undefined, login: Login) {
  const { headers, body, secrets } = requestOf(oauth2, login);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  try {
    const request = { ...connections.address(oauth2.tokenUrl, headers), method: "POST", body, signal };
    const reply = await connections.agentFor(tls, true).request(request);
    let bytes = Buffer.alloc(0);
    for await (const chunk of reply.body) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_BYTES) break;
    }
    return { status: reply.statusCode, text: bytes.toString(), secrets };
  } catch (error) {
    if (error instanceof ForbiddenTarget) throw new ForbiddenTarget(`the token endpoint is refused: ${error.message}`);
    const cause = signal.aborted ? `no answer within ${ANSWER_WITHIN_MS} ms` : describeError(error as Error);
    throw new Error(`the token endpoint failed: ${cause}`);
  }
}

function readGrant(text: string): z.output<typeof grant> {
  try {
    return grant.parse(JSON.parse(text));
  } catch {
    // No excerpt, since a token may be in it.
    throw new Error("the token endpoint's answer is not JSON with an access_token");
  }
}

/** The client credentials grant. Where the endpoint refuses the first way of logging in, the other is tried. */
export async function requestToken(
  connections: Connections,
  oauth2: OAuth2,
  tls: Tls | undefined,
  first: Login = "header",
): Promise<Granted> {
  const complaints = new Set<string>();
  for (const login of [first, first === "header" ? "form" : "header"] as const) {
    const { status, text, secrets } = await post(connections, oauth2, tls, login);
    if (status < 300) {
      const { access_token: token, expires_in: seconds } = readGrant(text);
      return { token, login, lifeMs: seconds ? seconds * SECOND_MS : DEFAULT_LIFE_MS };
    }
    complaints.add([status, excerptOf(text, secrets)].filter(Boolean).join(": "));
    if (status !== 400 && status !== 401) break;
  }
  throw new Error(`the token endpoint answered ${[...complaints].join(", and then ")}`);
}
