import { withDeadline } from "@belfry/shared/platform";
import { launchBrowser } from "@belfry/tests/browser";
import { figure } from "./figures.ts";

/** From asking for each view's URL, in a new tab with an empty cache, until what `views` names for it is drawn. */
export async function timeViews(url: string, views: Record<string, [hash: string, selector: string]>) {
  const browser = await launchBrowser();
  const times = [];
  // The first page also starts the browser's own processes.
  for (const [name, [hash, selector]] of [["", ["/none", "h1"]], ...Object.entries(views)]) {
    const page = await browser.newPage();
    await page.goto(`${url}/#${hash}`, { waitUntil: "commit" });
    const drawnAtMs = await withDeadline(
      page.evaluate(`new Promise(function look(done) {
        if (document.querySelector(${JSON.stringify(selector)})) done(performance.now());
        else requestAnimationFrame(() => look(done));
      })`),
      30_000,
    );
    if (name) times.push(`${name} ${figure(drawnAtMs)}`);
    await page.close();
  }
  await browser.close();
  return times.join(", ");
}
