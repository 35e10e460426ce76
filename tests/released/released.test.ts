import { limits } from "@belfry/shared/model";
import { FORMAT } from "@belfry/shared/store";
import { newNamespace } from "@belfry/tests/namespace";
import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { Redis } from "ioredis";
import { Webhook } from "standardwebhooks";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { breakingChanges } from "./breaking.ts";
import { readFormat2 } from "./format-2.ts";
import { readFormat3 } from "./format-3.ts";
import { loadReleased, RELEASES, readReleased } from "./recorded.ts";

/** Refusals that no longer happen. The changelog names each. */
const ANNOUNCED = /^upgradeCluster 409 is gone$|: upgrade_(needed|blocked) is gone$/;

describe.each(RELEASES)("release %s", (release) => {
  const read = (file) => readReleased(release, file);
  const published = () => JSON.parse(read("openapi.json"));
  const seen = JSON.parse(read("seen.json"));

  async function openStore() {
    const [namespace, redis, receiver] = [
      newNamespace(),
      new Redis(inject("servers").BELFRY_REDIS_URL),
      await startReceiver(),
    ];
    onTestFinished(() => [redis.disconnect(), receiver.close()]);
    await loadReleased(release, redis, namespace);
    const belfry = await deploy("standalone", inject("servers"), {
      BELFRY_NAMESPACE: namespace,
      BELFRY_ADMIN_KEY: "admin",
      BELFRY_SECRETS_KEY: seen.secretsKey ?? "",
    });
    onTestFinished(belfry.stop);
    return { belfry, receiver, admin: belfry.api.as("admin") };
  }

  test("its store opens whole and delivers its tasks and schedules, and its API has lost nothing", async () => {
    const { belfry, receiver, admin } = await openStore();
    const [queue, reader] = ["admin", seen.key].map((key) => belfry.api.as(key).queue("orders"));
    expect((await queue.send("GET", "")).body).toMatchObject(seen.queue);
    expect(await queue.secrets()).toEqual(seen.secrets);
    // The running task's lease has lapsed, and one schedule is due.
    for (const task of seen.tasks.filter(({ id }) => id !== "running"))
      expect((await reader.get(task.id)).body).toMatchObject(task);
    expect((await reader.schedules()).filter(({ id }) => id !== "every")).toMatchObject(
      seen.schedules.filter(({ id }) => id !== "every"),
    );
    expect([(await reader.list("tag=b")).length, (await reader.schedules("tag=a")).length]).toEqual([1, 1]);

    const { url, deliveries } = receiver.target();
    await queue.configure({ target: { url } }, "PATCH");
    for (const path of ["/tasks/dead/redrive", "/schedules/cron/resume", "/resume"]) await queue.send("POST", path);
    if (seen.format2) await admin.send("POST", "/v1/resume");
    await queue.counted({ succeeded: 9, scheduled: 2, running: 0 });
    const delivered = (id) => deliveries.find((one) => one.id === id);
    for (const { id, webhookId } of seen.tasks.filter((task) => /dead|running|waiting|large/.test(task.id)))
      expect(delivered(id).headers["webhook-id"]).toBe(webhookId);
    const { body, headers } = delivered("waiting é");
    expect([body, delivered("large").body.length]).toEqual(['{"n":130775545883395173}', 3000]);
    for (const secret of seen.secrets) new Webhook(secret).verify(body, headers);
    expect(deliveries.flatMap((one) => one.headers["belfry-schedule-id"] ?? []).sort()).toEqual([
      "cron",
      "cron",
      "every",
      "every",
    ]);
    const breaks = breakingChanges(published(), (await belfry.api.send("GET", "/openapi.json")).body);
    expect(breaks.filter((one) => !ANNOUNCED.test(one))).toEqual([]);
    expect((await admin.send("GET", "/v1/cluster")).body.format).toBe(FORMAT);
  });

  test.runIf(seen.format2)(
    "its groups, open attempts, credentials, parked tasks, pause and audit trail go on",
    async () => {
      const { admin, receiver } = await openStore();
      // A pull queue that has no timeout showed that of a push queue, which did not apply.
      seen.format2.pulled.settings.timeout = "7d";
      expect(await readFormat2(admin)).toMatchObject(seen.format2);
      expect((await admin.send("GET", "/v1/overview")).body.paused).toBe(true);
      // The api shows only the last 90 days.
      const kept = seen.audit.filter(({ at }) => Date.parse(at) > Date.now() - limits.auditMs + 60_000);
      expect(await admin.pages("/v1/audit?")).toEqual(expect.arrayContaining(kept));

      const [grouped, pulled, parked] = ["grouped", "pulled", "parked"].map(admin.queue);
      const [ordered, hook] = [receiver.target(), receiver.target()];
      await grouped.configure({ target: { url: ordered.url } }, "PATCH");
      await parked.configure({ target: { url: receiver.target().url } }, "PATCH");
      await pulled.configure({ onSuccess: { url: hook.url } }, "PATCH");
      expect((await pulled.get("open")).body.progress).toEqual({ page: 2 });
      await admin.send("POST", "/v1/resume");

      await grouped.send("PATCH", "/tasks/first?group=line", { delay: "0s" });
      const inLine = () =>
        ordered.deliveries.flatMap(({ id, headers }) => (headers["belfry-group"] === "line" ? id : []));
      await expect.poll(inLine, { timeout: 60_000 }).toEqual(["first", "second", "third"]);
      expect((await grouped.send("GET", "/tasks/second?group=held")).body.waitingOn).toBe("group");
      const [{ id, attempt, token }] = await pulled.take({ lease: "1m" });
      expect([id, attempt, (await pulled.create({ id: "closed" })).body.state]).toEqual(["open", 1, "cancelled"]);
      await admin.report("succeed", { token });
      await hook.received();
      await parked.counted({ succeeded: 20 });
    },
  );

  test.runIf(seen.format3)("its priorities, hours, waiters, bundles, endpoints and keys' limits go on", async () => {
    const { admin, receiver } = await openStore();
    expect(await readFormat3(admin)).toMatchObject(seen.format3);

    const [ruled, bundled, endpoints] = ["ruled", "bundled", "endpoints"].map(admin.queue);
    const [rules, bundles, customer] = [receiver.target(), receiver.target(), receiver.target()];
    await ruled.configure({ target: { url: rules.url } }, "PATCH");
    await bundled.configure({ target: { url: bundles.url } }, "PATCH");
    await bundled.create({ id: "c", group: "digest" });
    await endpoints.send("PATCH", "/groups/acme", { target: { url: customer.url } });
    await admin.send("POST", "/v1/resume");
    await ruled.send("POST", "/resume");
    await Promise.all(["urgent", "last"].map((id) => ruled.reaches(id, "succeeded")));
    expect((await ruled.get("after tag")).body.waitingFor.id).toBe("member");
    await ruled.send("DELETE", "/groups/asleep");
    await ruled.move("member", { delay: "0s" });
    await ruled.counted({ succeeded: 7 });
    const chain = rules.deliveries.map(({ id }) => id).filter((id) => /member|after/.test(id));
    expect(chain).toEqual(["member", "after tag", "after id"]);

    expect(JSON.parse((await bundles.received())[0].body).items.map(({ id }) => id)).toEqual(["a", "b", "c"]);
    const verifier = new Webhook(seen.format3.secrets[0]);
    expect((await customer.received(2)).map(({ id, body, headers }) => [id, verifier.verify(body, headers)])).toEqual([
      ["failing", 1],
      ["behind", 1],
    ]);
  });
});

describe("the comparison of documents", () => {
  const published = (release = "0.1.0") => JSON.parse(readReleased(release, "openapi.json"));

  test("tells apart the two objects that a reply may be", () => {
    const changed = published("0.2.0");
    delete changed.components.schemas.Changes.properties.changed;
    expect(breakingChanges(published("0.2.0"), changed)).toContain("putQueue 200.changed is gone");
  });

  const creating = ({ paths }) => paths["/v1/queues/{queue}/tasks"].post;
  const bodyOf = (document) => creating(document).requestBody.content["application/json"].schema;
  const taskOf = ({ components }) => components.schemas.Task;
  test.each([
    ["a route that is gone", (document) => delete document.paths["/v1/cluster"], true],
    ["a status that is gone", (document) => delete creating(document).responses[201], true],
    ["a header that is gone", (document) => creating(document).parameters.pop(), true],
    ["a field that is no longer taken", (document) => delete bodyOf(document).properties.tags, true],
    ["a field that is now required", (document) => Object.assign(bodyOf(document), { required: ["id"] }), true],
    ["a lower limit", (document) => Object.assign(bodyOf(document).properties.tags.anyOf[0], { maxItems: 1 }), true],
    ["a field that is no longer always given", (document) => taskOf(document).required.pop(), true],
    [
      "a field of another type",
      (document) => Object.assign(taskOf(document).properties.attempts, { type: "string" }),
      true,
    ],
    ["a state that is gone", (document) => taskOf(document).properties.state.enum.pop(), true],
    ["a new pattern", (document) => Object.assign(bodyOf(document).properties.body.anyOf[0], { pattern: "^a" }), true],
    [
      "free text that is now a choice",
      (document) => Object.assign(bodyOf(document).properties.body.anyOf[0], { enum: ["a"] }),
      true,
    ],
    [
      "headers of another type",
      (document) =>
        Object.assign(taskOf(document).properties.target.properties.headers.additionalProperties, { type: "number" }),
      true,
    ],
    [
      "new optional fields",
      (document) =>
        [bodyOf(document), taskOf(document)].map(({ properties }) => Object.assign(properties, { more: {} })),
      false,
    ],
  ])("judges %s", (_, change, breaks) => {
    const changed = published();
    change(changed);
    expect(breakingChanges(published(), changed).length > 0).toBe(breaks);
  });
});
