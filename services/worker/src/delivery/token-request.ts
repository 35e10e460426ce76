import { HOUR_MS, type OAuth2, SECOND_MS, type Tls } from "@belfry/shared/model";
import { ForbiddenTarget } from "@belfry/shared/platform";
import { z } from "zod";
import type { Connections } from "./connections.ts";
import { excerptOf, secretsIn } from "./excerpt.ts";
import { describeError } from "./failure.ts";

const ANSWER_WITHIN_MS = 10_000;
const MAX_BYTES = 64 * 1024;
/** Where the endpoint does not say. A 401 ends a token sooner. */
const DEFAULT_LIFE_MS = HOUR_MS;

export type Login = NonNullable<OAuth2["auth"]>;

export interface Granted {
  token: string;
  lifeMs: number;
  login: Login;
}

/** Those of the target that the token is for. */
interface Way {
  tls?: Tls;
  allowed?: string[];
}

const grant = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

function requestOf({ tokenUrl, clientId, clientSecret, scope, audience, params }: OAuth2, login: Login) {
  const form = new URLSearchParams({
    grant_type: "client_credentials",
    ...params,
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(login === "form" && { client_id: clientId, client_secret: clientSecret }),
  });
  const pair = [clientId, clientSecret].map(login === "basic-raw" ? String : encodeURIComponent);
  const basic = Buffer.from(pair.join(":")).toString("base64");
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    accept: "application/json",
    "user-agent": "Belfry",
    ...(login !== "form" && { authorization: `Basic ${basic}` }),
  };
  return {
    headers,
    body: String(form),
    secrets: [clientSecret, basic, ...Object.values(params ?? {}), ...secretsIn(tokenUrl)],
  };
}

async function post(connections: Connections, oauth2: OAuth2, { tls, allowed }: Way, login: Login) {
  const { headers, body, secrets } = requestOf(oauth2, login);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  try {
    const request = { ...connections.address(oauth2.tokenUrl, headers), method: "POST", body, signal };
    const reply = await connections.agentFor(tls, allowed, true).request(request);
    let bytes = Buffer.alloc(0);
    for await (const chunk of reply.body) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_BYTES) break;
    }
    return { status: reply.statusCode, text: bytes.toString(), secrets };
  } catch (error) {
    if (error instanceof ForbiddenTarget) throw new ForbiddenTarget(`the token endpoint is refused: ${error.message}`);
    const cause = signal.aborted ? `no answer within ${ANSWER_WITHIN_MS} ms` : describeError(error as Error);
    throw new Error(`the token endpoint failed: ${cause}`, { cause: error });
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

/** The client credentials grant. With no `auth`, a second way of logging in is tried where the endpoint refuses the `first`. */
export async function requestToken(
  connections: Connections,
  oauth2: OAuth2,
  way: Way,
  first: Login = "basic",
): Promise<Granted> {
  // The api has refused this too, unless the name led elsewhere then.
  const refusal = await connections.guard.refusalOfSecrets(oauth2.tokenUrl);
  if (refusal) throw new Error(`the token endpoint's URL ${refusal.message}`, { cause: refusal.cause });
  const complaints = new Set<string>();
  for (const login of oauth2.auth ? [oauth2.auth] : ([first, first === "basic" ? "form" : "basic"] as const)) {
    const { status, text, secrets } = await post(connections, oauth2, way, login);
    if (status < 300) {
      const { access_token: token, expires_in: seconds } = readGrant(text);
      return { token, login, lifeMs: seconds ? seconds * SECOND_MS : DEFAULT_LIFE_MS };
    }
    complaints.add([status, excerptOf(text, secrets)].filter(Boolean).join(": "));
    if (status !== 400 && status !== 401) break;
  }
  throw new Error(`the token endpoint answered ${[...complaints].join(", and then ")}`);
}
