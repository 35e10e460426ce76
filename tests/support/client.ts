import { request } from "undici";
import { until } from "./until.ts";

/** A thin client. A string or Buffer body is sent as it is. */
export function apiClient(url: string, defaultHeaders = {}) {
  async function send(method, path, body?, headers = {}) {
    const raw = body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const reply = await request(url + path, {
      method,
      body: raw,
      headers: { ...defaultHeaders, ...headers },
      headersTimeout: path.endsWith("/take") ? 70_000 : 30_000,
    });
    const text = await reply.body.text();
    const isJson = String(reply.headers["content-type"]).includes("json");
    return { status: reply.statusCode, headers: reply.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  function queue(name: string) {
    const base = `/v1/queues/${name}`;
    const taskPath = (id) => `${base}/tasks/${encodeURIComponent(id)}`;
    const get = (id) => send("GET", taskPath(id));
    const counts = async () => (await send("GET", base)).body.counts;
    return {
      name,
      get,
      counts,
      send: (method, path, body?, headers?) => send(method, base + path, body, headers),
      configure: (settings, method = "PUT") => send(method, base, settings),
      create: (task, headers?) => send("POST", `${base}/tasks`, task, headers),
      put: (id, task, headers?) => send("PUT", taskPath(id), task, headers),
      move: (id, when, headers?) => send("PATCH", taskPath(id), when, headers),
      cancel: (id, query = "", headers?) => send("DELETE", taskPath(id) + query, undefined, headers),
      redrive: (id) => send("POST", `${taskPath(id)}/redrive`),
      take: async (wish?) => (await send("POST", `${base}/take`, { wait: "30s", ...wish })).body.items,
      schedule: (id, schedule) => send("PUT", `${base}/schedules/${encodeURIComponent(id)}`, schedule),
      schedules: (query = "") => pages(`${base}/schedules?${query}`),
      secrets: async () => (await send("GET", `${base}/signing-secrets`)).body.secrets,
      async createAll(tasks) {
        for (let at = 0; at < tasks.length; at += 1000) {
          const reply = await send("POST", `${base}/tasks/batch`, { tasks: tasks.slice(at, at + 1000) });
          const failure = reply.body.results?.find(({ error }) => error) ?? reply.body;
          if (reply.body.failed !== 0) throw new Error(`A batch failed: ${JSON.stringify(failure)}`);
        }
      },
      list: (query = "") => pages(`${base}/tasks?${query}`),
      /** Waits for a state, and answers the task. */
      reaches: (id, state) =>
        until(async () => {
          const { body } = await get(id);
          if (body.state !== state) throw new Error(JSON.stringify(body));
          return body;
        }),
      waitsOn: (reason) => until(async () => (await send("GET", base)).body.waitingOn === reason),
      counted: (expected, withinMs?) =>
        until(async () => {
          const now = await counts();
          if (Object.entries(expected).some(([state, count]) => now[state] !== count))
            throw new Error(JSON.stringify(now));
          return now;
        }, withinMs),
    };
  }

  /** Every item of every page. */
  async function pages(path) {
    const items = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await send("GET", `${path}&cursor=${cursor}`);
      if (page.status !== 200) throw new Error(page.text);
      items.push(...page.body.items);
      cursor = page.body.nextCursor;
    }
    return items;
  }

  const report = (verb, body) => send("POST", `/v1/attempts/${verb}`, body);

  return { url, send, queue, pages, report, as: (key) => apiClient(url, { authorization: `Bearer ${key}` }) };
}
