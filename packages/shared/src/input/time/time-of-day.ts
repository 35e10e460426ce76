import { WEEKDAYS } from "@belfry/shared/model";
import { quote, Refusal } from "../refusal.ts";

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** Answers it as "09:00". */
export function readTimeOfDay(value: unknown): string | Refusal {
  const text = typeof value === "string" ? value.normalize("NFKC").trim() : "";
  const [, hour, minute, second = "0", half] =
    /^(\d\d?)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?\s*(?:([ap])\.?m\.?)?$/i.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const minutes = 60 * hours + Number(minute ?? 0);
  // A bare "8" could be morning or evening.
  const isValid = (half ? Number(hour) >= 1 && Number(hour) <= 12 : minute !== undefined) && Number(minute ?? 0) < 60;
  if (!isValid || minutes > 24 * 60) return new Refusal('must be a time of day from "00:00" to "24:00", like "09:30"');
  if (Number(second) > 0)
    return new Refusal(`${quote(text)} has seconds; give a whole minute, and "24:00" for the end of a day`);
  return [hours, minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

export function readWeekday(value: unknown): (typeof WEEKDAYS)[number] | Refusal {
  const text = typeof value === "string" ? value.trim().toLowerCase().replace(/\.$/, "") : "";
  const day = WEEKDAYS[DAY_NAMES.findIndex((name) => text.length >= 2 && name.startsWith(text))];
  // Numbers are refused, since some count from Sunday and some from Monday.
  return day ?? new Refusal(`must be one of ${WEEKDAYS.join(", ")}`);
}
