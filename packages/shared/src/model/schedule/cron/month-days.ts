import type { Month } from "./pattern.ts";
import { DAY, readValue, refuse } from "./values.ts";

/** `L`, `L-2`, `15W`, `LW` or `L-2W`. */
export const MOVING_DAY = /^(?:L(?:-(\d+))?(W?)|(\d+)W)$/;

const [SUNDAY, SATURDAY] = [0, 6];

/**
 * The day that such an item names in a month. A `W` is the nearest day from Monday to Friday, within the month. Where that
 * would be the Monday after the month's end, Quartz takes the Friday before, and Spring none.
 */
export function movingDay(item: string, dialect: "quartz" | "spring"): (month: Month) => number {
  const [, before = "0", lastW, numbered] = MOVING_DAY.exec(item) as RegExpExecArray;
  if (Number(before) > 30) throw refuse(DAY, item, "count back 30 days at most");
  if (dialect === "spring" && (item.endsWith("W") ? item.includes("-") : /^L-0+$/.test(item)))
    throw refuse(DAY, item, "Spring has L, L-2, LW and 15W");
  const fixed = numbered && readValue(numbered, DAY);
  return ({ length, weekday }) => {
    const day = fixed || length - Number(before);
    if (day < 1 || !(fixed || lastW)) return day;
    const isOn = (weekday + day - 1) % 7;
    if (isOn === SATURDAY) return day === 1 ? 3 : day - 1;
    if (isOn !== SUNDAY) return day;
    return day === length && (dialect === "quartz" || lastW) ? day - 2 : day + 1;
  };
}

/** Every kind of month that there is. */
export const MONTHS: Month[] = [28, 29, 30, 31].flatMap((length) =>
  [0, 1, 2, 3, 4, 5, 6].map((weekday) => ({ length, weekday })),
);
