import type { AuditEntry } from "@belfry/client";
import { valueAt } from "../forms/field.ts";

const SUBJECTS: Record<string, string> = {
  cluster: "everything",
  queue: "the queue",
  group: "a group",
  schedule: "a schedule",
  key: "a key",
  secret: "the signing secret",
  urlGroup: "a URL group",
};
const IRREGULAR: Record<string, string> = {
  put: "set",
  reset: "reset",
  redrive: "redrove",
  cancel: "cancelled",
  update: "changed",
};

/** "maxAttempts" and "retry.maxAttempts" in words. */
const inWords = (name: string): string =>
  name.replace(/Ms$/, " in ms").replace(/[A-Z]|\./g, (mark) => ` ${mark.toLowerCase().replace(".", "")}`);

export function describeAction({ action }: AuditEntry): string {
  const [subject = "", verb = ""] = action.split(".");
  const past = IRREGULAR[verb] ?? `${verb.replace(/e$/, "")}ed`;
  return `${past.charAt(0).toUpperCase()}${past.slice(1)} ${action === "cluster.upgrade" ? "the store" : (SUBJECTS[subject] ?? subject)}`;
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(describeValue).join(", ") || "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value ?? "the default");
  return Object.entries(value)
    .map(([name, part]) => `${inWords(name)} ${describeValue(part)}`)
    .join(", ");
}

/** A line for each fact. Of a target an entry has only what changed, and no value. */
export function describeDetail({ detail: { changed = [], settings, isPartial, ...others } }: AuditEntry): string[] {
  const changes = (changed as string[]).map((path) => {
    const isHidden = !settings || /^(target|onFailure|onSuccess)\b/.test(path);
    return isHidden
      ? `${inWords(path)} was changed`
      : `${inWords(path)} is now ${describeValue(valueAt(settings as object, path))}`;
  });
  const facts = Object.entries(others).map(([name, value]) => `${inWords(name)}: ${describeValue(value)}`);
  return [...facts, ...changes, ...(isPartial ? ["The service's log has more."] : [])];
}
