const SHORT_HISTORY = 40;

export const lineOf = ({ atMs, by, about, text }): string =>
  `${(atMs / 1000).toFixed(4).padStart(9)} ${by.padEnd(9)} ${about ? `${about}: ` : ""}${text}`;

/** What the store held at a failure, but for records. Times are in milliseconds from then. */
export function storeOf({ store: { nowMs, entries } }): string {
  const fromNow = (text) => text.replace(/\b\d{13}\b/g, (ms) => `now${ms < nowMs ? "" : "+"}${ms - nowMs}`);
  const lines = entries
    .filter(([key]) => !/records$|\{meta\}/.test(key))
    .map((entry) => JSON.stringify(entry.join(" ")));
  return fromNow(lines.join("\n"));
}

export const headingOf = ({ seed, installation, features }): string =>
  `Seed ${seed} has ${JSON.stringify(installation)}, and: ${features.join(", ")}.`;

/** The seed, the rule that it broke, and what happened to the task concerned, to its queue and to the machines. */
export function explain({ seed, failure: { rule, text, about }, history }, planted?: string): string {
  const ofTask = history.filter((entry) => entry.about === about).slice(-SHORT_HISTORY / 2);
  const isChange = ({ text }) => /^(FAULT|Redis|its breaker|sends (?!get|list|\w+Tasks))/.test(text);
  const isContext = (entry) => (!entry.about || entry.about === about?.split("/")[0]) && isChange(entry);
  const context = history.filter(isContext).slice(-SHORT_HISTORY / 2);
  return [
    `Seed ${seed} broke the rule "${rule}". ${about ? `${about}: ` : ""}${text}`,
    ...history.filter((entry) => ofTask.includes(entry) || context.includes(entry)).map(lineOf),
    `For all of it, run scripts/simulate --seed ${seed} --history${planted ? ` --planted "${planted}"` : ""}`,
  ].join("\n");
}
