import { until } from "@belfry/tests/until";
import axe from "axe-core";
import { beforeAll, expect, test } from "vitest";
import { PHONE, useDashboard } from "./operator.ts";

const { belfry, open } = useDashboard();

// Each name is as long as it may be, with nowhere to break.
const [NAME, LONG] = ["q".repeat(100), "x".repeat(200)];
const QUEUE = `/queues/${NAME}`;

/** Each with the dialogs that it opens. */
const VIEWS = {
  "/": ["Pause everything…"],
  "/queues": [],
  "/dead": [],
  "/audit": [],
  "/keys": ["New key", `Limits… ${LONG}`],
  "/cluster": [],
  [`/search?q=${LONG}`]: [],
  [QUEUE]: ["Edit settings…", "Signing secrets…", "Delete queue…", "New task"],
  [`${QUEUE}/tasks?tag=${LONG}`]: [],
  [`${QUEUE}/tasks/${LONG}?group=${LONG}`]: ["Move…"],
  [`${QUEUE}/tasks/dead`]: [],
  [`${QUEUE}/dead`]: ["Redrive…"],
  [`${QUEUE}/schedules`]: [],
  [`${QUEUE}/schedules/${LONG}`]: ["Edit…"],
  [`${QUEUE}/groups`]: [],
  [`${QUEUE}/groups/${LONG}`]: ["Edit settings…", "Signing secrets…", "Send a test"],
  "/queues/nobody": [],
};

beforeAll(async () => {
  const queue = belfry.admin.queue(NAME);
  const { url } = belfry.receiver.target(
    ({ id, response }) => void response.writeHead(id === "done" ? 200 : 410).end(LONG),
  );
  await queue.configure({ target: { url: `${url}?${LONG}` }, allowedTargets: ["127.0.0.1"] });
  await queue.send("PUT", `/groups/${LONG}`, { target: { url: `${url}?${LONG}`, headers: { [LONG]: "1" } } });
  await queue.createAll([{ id: LONG, group: LONG, delay: "1h", tags: [LONG], payload: LONG }, { id: "done" }]);
  await queue.counted({ succeeded: 1 });
  await queue.schedule(LONG, { rrule: "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17" });
  await queue.send("POST", `/schedules/${LONG}/trigger`);
  await belfry.admin.send("POST", "/v1/keys", { name: LONG, queues: [NAME], access: "read" });
  await queue.create({ id: "dead" });
  await until(async () => {
    await queue.create({});
    return (await belfry.admin.send("GET", "/v1/overview")).body.queues[0].failing.attempts >= 3;
  });
});

async function faultsOf(page) {
  const { violations } = await page.evaluate("axe.run()");
  const tooWide = await page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("dialog, section")]
      .filter((one) => one.scrollWidth > one.clientWidth)
      .map((one) => `${one.tagName} overflows`),
  );
  return [...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), ...tooWide];
}

test.each([
  ["light", PHONE],
  ["dark", { width: 1000, height: 800 }],
])("every view and form passes axe and fits the screen, in %s at %j", async (colorScheme, viewport) => {
  const page = await open("/none", { colorScheme, viewport });
  await page.evaluate(axe.source);
  const faults = [];
  const check = async (where) =>
    faults.push(...(await faultsOf(page)).map((fault) => `${where.replace(/(\w)\1{9,}/g, "$1…")}: ${fault}`));
  for (const [hash, dialogs] of Object.entries(VIEWS)) {
    await page.visit("/none");
    await page.shows("There is no such page");
    await page.visit(hash);
    await page.locator("main > :is(section:not(.verdict), [role=alert])").first().waitFor();
    await page.locator(".loading").first().waitFor({ state: "detached" });
    await check(hash);
    for (const name of dialogs) {
      await page.button(name).click();
      await page.getByRole("dialog").evaluate((dialog) => {
        for (const part of dialog.querySelectorAll("details")) part.open = true;
      });
      await check(name);
      await page.keyboard.press("Escape");
    }
  }
  expect(faults).toEqual([]);
  await page.getByRole("alert").getByText('There is no queue "nobody".').waitFor();
});
