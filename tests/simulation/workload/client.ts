import { toProblem } from "@belfry/api/http/errors";
import { checked, readApiJson } from "@belfry/shared/input";
import { fullId } from "@belfry/shared/model";
import { callInto } from "../world/process.ts";
import { liveServices } from "../world/services.ts";
import { pause, world } from "../world/world.ts";

const NO_ANSWER = { status: 0, body: {} };
/** After these a request may or may not have been carried out, or is worth another try. */
const UNSETTLED = [0, 503, 507];

export const anyApi = () => world.random.pick(liveServices().filter(({ routes }) => routes));

async function serve(api, name: string, { queue = "", id, group, tag, query = {}, body, headers = {}, hangUp }) {
  const route = api.routes?.get(name);
  if (!route) return NO_ANSWER;
  try {
    const { status, json } = await route.handle({
      queue,
      group,
      tag,
      id: id && fullId(id, group),
      query: route.query && checked(route.query, { ...query, ...(id && group && { group }) }),
      body: route.body && checked(route.body, readApiJson(JSON.stringify(body ?? {}))),
      hasBody: body !== undefined,
      headers,
      caller: "admin",
      hangUp: () => hangUp?.(api) ?? new AbortController().signal,
    });
    return { status, body: JSON.parse(json) };
  } catch (error) {
    const problem = toProblem(error, api.log);
    return { status: problem.status, body: JSON.parse(problem.json()) };
  }
}

/** One try, at any api. It waits for one that is frozen. */
export async function send(name: string, request = {}) {
  const api = anyApi();
  if (!api) return NO_ANSWER;
  const answer = await new Promise((resolve) => {
    const forget = api.onDeath(() => resolve(NO_ANSWER));
    const answering = callInto(api, () => {
      const serving = serve(api, name, request).finally(() => api.requests.delete(serving));
      api.requests.add(serving);
      return serving;
    });
    answering.then(resolve).then(forget);
  });
  return { ...answer, api };
}

const isUnsettled = ({ status, body }) =>
  [{ status }, ...(body.results ?? [])].some(({ status }) => UNSETTLED.includes(status));

/** Sends a request until it has a definite answer. After that, none of its tries can still take effect. */
export async function call(name: string, request = {}, about = request.queue) {
  const text = JSON.stringify({ ...request.query, ...request.body }).replace(/x{20,}/g, "x…");
  world.note(`sends ${name} ${text.length > 300 ? `${text.slice(0, 300)}…` : text}`, about, "user");
  const onItsWay = { atMs: world.nowMs };
  if (/^(create|put|redrive|replay)Task/.test(name)) world.calls.add(onItsWay);
  for (let tries = 1; ; tries++) {
    const answer = await send(name, request);
    if (isUnsettled(answer)) await pause(world.random.between(10, 400));
    else {
      world.note(`${name} answers ${answer.status} ${answer.body.code ?? ""} at try ${tries}`, about, answer.api.name);
      if (tries > 1) await world.redis.outlastCalls();
      world.calls.delete(onItsWay);
      return { ...answer, tries };
    }
  }
}

/** For a request that has no reason to be refused. */
export async function mustCall(name: string, request = {}) {
  const answer = await call(name, request);
  if (answer.status >= 300) world.fail("refused", `${name}: ${answer.body.detail}`, request.queue);
  return answer;
}
