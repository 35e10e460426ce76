import { useBelfry } from "@belfry/tests/fixture";
import { expect, test } from "vitest";
import { z } from "zod";

const belfry = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true" });

/** The published schemas allow unknown fields, for later releases. Here one is a fault of the document. */
const closed = (schema, models) =>
  JSON.parse(JSON.stringify(schema), (_, part) => {
    if (part?.$ref) return closed(models[part.$ref.split("/").at(-1)], models);
    return part?.type === "object" && part.properties ? { ...part, additionalProperties: false } : part;
  });

test("every operation accepts its own example, and answers as the document says", async () => {
  const { openapi, paths, components } = (await belfry.api.send("GET", "/openapi.json")).body;
  expect(openapi).toBe("3.1.0");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  expect(operations.length).toBeGreaterThan(20);

  for (const { path, method, operationId, requestBody, responses } of operations) {
    const pulled = await belfry.pullQueue();
    await pulled.createAll([{ id: "held" }, { id: "free", group: "g", tags: ["t"], payload: 1 }]);
    const [{ token }] = await pulled.take();
    const queue = await belfry.queue(({ id }) => (id === "dead" ? 410 : 200));
    await queue.createAll([
      { id: "waiting", delay: "1h", tags: ["t"], body: "x" },
      { id: "dead", payload: {} },
      { id: "done" },
    ]);
    await queue.counted({ dead: 1, succeeded: 1 });
    await queue.send("PUT", "/schedules/waiting", { every: "1h", tags: ["t"], payload: 1 });
    const key = (await belfry.api.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "read" })).body;
    const id =
      { redriveTask: "dead", replayTask: "done", patchKey: key.id, revokeKey: key.id }[operationId] ?? "waiting";
    const query = { findTasks: "?id=dead", deleteQueue: "?force=true" }[operationId] ?? "";
    const example = requestBody?.content["application/json"].example;
    expect(example === undefined, operationId).toBe(requestBody === undefined);
    // The examples' own target is not ours to call.
    const body =
      example &&
      JSON.stringify(example).replaceAll("http://orders.internal/expire", queue.target.url).replace("at_…", token);

    const reply = await belfry.api.send(
      method.toUpperCase(),
      path
        .replace("{queue}", operationId === "takeTasks" ? pulled.name : queue.name)
        .replace("{id}", id)
        .replace("{group}", "g") + query,
      body,
    );
    expect(reply.status, `${operationId}: ${reply.text}`).toBeLessThan(300);
    const { schema } = responses[reply.status].content["application/json"];
    const result = z.fromJSONSchema(closed(schema, components.schemas)).safeParse(reply.body);
    expect(result.error?.issues, operationId).toBeUndefined();
    if (operationId === "pauseEverything") await belfry.api.send("POST", "/v1/resume");
  }
});

test("/docs and all that it loads come from the api itself", async () => {
  const page = await belfry.api.send("GET", "/docs");
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'self';/);
  expect(page.headers["content-security-policy"]).not.toMatch(/https?:/);
  const assets = [...page.text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  expect(assets.length).toBeGreaterThan(2);
  for (const path of [...assets, "/docs/json"])
    expect([path[0], (await belfry.api.send("GET", path)).status]).toEqual(["/", 200]);
  expect((await belfry.api.send("GET", "/docs/json")).body).toEqual(
    (await belfry.api.send("GET", "/openapi.json")).body,
  );
});
