import { launchBrowser } from "@belfry/tests/browser";
import { useBelfry } from "@belfry/tests/fixture";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

export const PHONE = { width: 360, height: 700 };
const MOST_TABS = 300;

/** What somebody with no mouse can do. A control that Tab does not reach fails the test. */
function byKeyboard(page) {
  async function tabTo(locator) {
    const element = await locator.elementHandle();
    for (let tabs = 0; !(await element.evaluate((one) => one === document.activeElement)); tabs++) {
      if (tabs === MOST_TABS) throw new Error(`Tab does not reach ${locator}.`);
      await page.keyboard.press("Tab");
    }
  }
  async function activate(locator) {
    await tabTo(locator);
    await page.keyboard.press("Enter");
  }
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (label) => page.getByLabel(label, { exact: true }).last();
  return {
    button,
    field,
    tabTo,
    push: (name) => activate(button(name).and(page.locator(':not([aria-disabled="true"])')).last()),
    follow: (name) => activate(page.getByRole("link", { name, exact: true }).first()),
    unfold: (title) => activate(page.locator("summary", { hasText: title })),
    /** A choice is given by the first letters of its label. */
    async enter(values) {
      for (const [label, text] of Object.entries(values)) {
        await tabTo(field(label));
        const isChoice = await field(label).evaluate((one) => one.tagName === "SELECT");
        await (isChoice ? page.keyboard.type(text) : field(label).fill(text));
      }
    },
    shows: (text) => page.getByText(text).first().waitFor(),
    /** Waits for the dialog to refuse, and answers why. */
    refusal: () => page.getByRole("dialog").getByRole("alert").textContent(),
    focusedText: () => page.evaluate("document.activeElement.textContent"),
  };
}

/** A cluster of several processes with an admin key, and a browser. */
export function useDashboard(settings = {}) {
  const belfry = useBelfry("cluster", { BELFRY_ADMIN_KEY: "admin", ...settings }, [
    "api",
    "poller",
    "poller",
    "worker",
    "worker",
  ]);
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** At a phone's width, in New York. It fails the test at an error of the page, or a request to anywhere else. */
  async function open(hash, { key = "admin", url = belfry.api.url, ...options } = {}) {
    const context = await browser.newContext({
      locale: "en-GB",
      timezoneId: "America/New_York",
      viewport: PHONE,
      ...options,
    });
    const [page, faults] = [await context.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    onTestFinished(() => context.close().then(() => expect(faults).toEqual([])));
    Object.assign(page, byKeyboard(page), { visit: (other) => page.goto(`${url}/#${other}`) });
    await page.visit(hash);
    await page.enter({ "API key": key });
    await page.keyboard.press("Enter");
    return page;
  }
  return { belfry, open };
}
