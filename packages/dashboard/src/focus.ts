// A browser drops the focus when its element goes. This keeps it on the page, and a list's place through a visit to a row.

const MOST_PLACES = 100;

const find = (selector: string): HTMLElement | null => document.querySelector(selector);

export function keepFocus(): void {
  /** For each view, the link of the row by which it was left. */
  const leftBy = new Map<string, string>();
  let focused: HTMLElement | undefined;

  addEventListener("focusin", ({ target }) => {
    focused = target as HTMLElement;
  });
  addEventListener("click", ({ target }) => {
    const href = (target as Element).closest("td a")?.getAttribute("href");
    if (leftBy.size === MOST_PLACES) leftBy.clear();
    if (href) leftBy.set(location.hash, href);
  });

  function recover(): void {
    const href = leftBy.get(location.hash);
    const row = href && find(`td a[href="${CSS.escape(href)}"]`);
    if (row) {
      leftBy.delete(location.hash);
      row.focus();
    } else if (focused && !focused.isConnected && document.activeElement === document.body) {
      const twin = focused.id ? document.getElementById(focused.id) : null;
      (twin ?? find(".outcome p") ?? find("h1"))?.focus();
    }
  }
  new MutationObserver(recover).observe(document.body, { childList: true, subtree: true });
}
