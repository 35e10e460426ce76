import { DAY_MS, limits, SECOND_MS } from "../../limits.ts";
import type { WallRule } from "../wall-rule.ts";
import { dayFilter, firstDayOf } from "./days.ts";
import { type Parts, WEEKDAYS } from "./parts.ts";

// Times here are wall times in seconds. Each search walks at most the days of 100 years, and the seconds of one day.
const DAY_S = DAY_MS / SECOND_MS;
const DAYS_AHEAD = limits.aheadMs / DAY_MS;
const UNIT_S: Partial<Record<Parts["FREQ"], number>> = { HOURLY: 3600, MINUTELY: 60, SECONDLY: 1 };

const modulo = (value: number, by: number): number => ((value % by) + by) % by;

/** Every sum of one value from each list, in rising order. It is never written out: there can be millions. */
class Grid {
  readonly size: number;
  readonly #lists: number[][];

  constructor(lists: number[][]) {
    this.#lists = lists;
    this.size = lists.reduce((size, list) => size * list.length, 1);
  }

  at(index: number): number {
    let [sum, rest] = [0, index];
    for (const list of this.#lists.toReversed()) {
      sum += list[rest % list.length] as number;
      rest = Math.floor(rest / list.length);
    }
    return sum;
  }

  /** The least value above `after`, of those at `positions` if they are given. */
  next(after: number, positions?: number[]): number | undefined {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.at(middle) > after) high = middle;
      else low = middle + 1;
    }
    let first = positions ? this.size : low;
    for (const position of positions ?? []) {
      const index = position > 0 ? position - 1 : this.size + position;
      if (index >= low && index < first) first = index;
    }
    return first < this.size ? this.at(first) : undefined;
  }
}

/** Numbers a frequency's periods, and gives each one's first day. */
function periodsOf({ FREQ, WKST }: Parts): { of(day: number): number; firstDay(period: number): number } {
  if (FREQ === "DAILY") return { of: (day) => day, firstDay: (period) => period };
  // 1970 began on a Thursday.
  const shift = 4 - WEEKDAYS.indexOf(WKST);
  if (FREQ === "WEEKLY")
    return { of: (day) => Math.floor((day + shift) / 7), firstDay: (period) => 7 * period - shift };
  const months = FREQ === "YEARLY" ? 12 : 1;
  const monthOf = (date: Date): number => 12 * (date.getUTCFullYear() - 1970) + date.getUTCMonth();
  return {
    of: (day) => Math.floor(monthOf(new Date(day * DAY_MS)) / months),
    firstDay: (period) => firstDayOf(1970, period * months),
  };
}

type Search = (afterS: number) => number | undefined;

function byDays(parts: Parts, startS: number, fits: (day: number) => boolean, times: number[][]): Search {
  const periods = periodsOf(parts);
  const firstPeriod = periods.of(Math.floor(startS / DAY_S));
  return (afterS) => {
    const today = Math.floor(afterS / DAY_S);
    const tooFew = new Set<number>([0]);
    let period = periods.of(today) + modulo(firstPeriod - periods.of(today), parts.INTERVAL);
    for (; periods.firstDay(period) <= today + DAYS_AHEAD; period += parts.INTERVAL) {
      const days: number[] = [];
      for (let day = periods.firstDay(period), end = periods.firstDay(period + 1); day < end; day++)
        if (fits(day)) days.push(day * DAY_S);
      if (tooFew.has(days.length)) continue;
      const found = new Grid([days, ...times]).next(afterS, parts.BYSETPOS);
      if (found !== undefined) return found;
      if ((days[0] as number) > afterS) tooFew.add(days.length);
    }
    return undefined;
  };
}

function withinDays(
  parts: Parts,
  startS: number,
  fits: (day: number) => boolean,
  times: number[][],
  unitS: number,
): Search {
  const stepS = unitS * parts.INTERVAL;
  const originS = startS - modulo(startS, unitS);
  // The parts finer than the frequency add times to a period, and the others choose periods.
  const finer = [3600, 60, 1].indexOf(unitS) + 1;
  const offsets = new Grid(times.slice(finer));
  const [hours, minutes, seconds] = [parts.BYHOUR, parts.BYMINUTE, parts.BYSECOND].slice(0, finer);

  /** `fromS` begins a period. Both it and `afterS` count from midnight. */
  function inDay(fromS: number, afterS: number): number | undefined {
    for (let atS = fromS; atS < DAY_S; ) {
      let skipS = 1;
      if (hours && !hours.includes(Math.floor(atS / 3600))) skipS = 3600 - (atS % 3600);
      else if (minutes && !minutes.includes(Math.floor(atS / 60) % 60)) skipS = 60 - (atS % 60);
      else if (!seconds || seconds.includes(atS % 60)) {
        const offsetS = offsets.next(afterS - atS, parts.BYSETPOS);
        if (offsetS !== undefined) return atS + offsetS;
      }
      atS += Math.ceil(skipS / stepS) * stepS;
    }
    return undefined;
  }

  if (offsets.next(-1, parts.BYSETPOS) === undefined) return () => undefined;
  return (afterS) => {
    const today = Math.floor(afterS / DAY_S);
    // Two days whose first periods begin at the same time have the same times.
    const barren = new Set<number>();
    for (let day = today; day <= today + DAYS_AHEAD; day++) {
      const sinceS = Math.max(day * DAY_S, afterS - modulo(afterS, unitS));
      const fromS = sinceS + modulo(originS - sinceS, stepS) - day * DAY_S;
      if (fromS >= DAY_S || barren.has(fromS) || !fits(day)) continue;
      const found = inDay(fromS, afterS - day * DAY_S);
      if (found !== undefined) return day * DAY_S + found;
      if (day > today) barren.add(fromS);
    }
    return undefined;
  };
}

/** With `isRound`, the start is only the moment of creation, so BYHOUR=9 means 09:00:00 and not that moment's minute and second. */
export function timesOfDay(
  { BYHOUR, BYMINUTE, BYSECOND }: Parts,
  start: Date,
  isRound: boolean,
): [number[], number[], number[]] {
  return [
    BYHOUR ?? [start.getUTCHours()],
    BYMINUTE ?? [isRound && BYHOUR ? 0 : start.getUTCMinutes()],
    BYSECOND ?? [isRound && (BYHOUR || BYMINUTE) ? 0 : start.getUTCSeconds()],
  ];
}

/** The rule from a start, without its COUNT and UNTIL. */
export function rruleRule(parts: Parts, startWallMs: number, isRound: boolean): WallRule {
  const start = new Date(startWallMs);
  const startS = startWallMs / SECOND_MS;
  const [hours, minutes, seconds] = timesOfDay(parts, start, isRound);
  const times = [hours.map((hour) => 3600 * hour), minutes.map((minute) => 60 * minute), seconds];
  const fits = dayFilter(parts, start);
  const unitS = UNIT_S[parts.FREQ];
  const search = unitS ? withinDays(parts, startS, fits, times, unitS) : byDays(parts, startS, fits, times);
  // What fires in every hour must not fall silent for one, nor fire twice in one.
  const isHourly = unitS ? unitS * parts.INTERVAL <= 3600 && (parts.BYHOUR?.length ?? 24) === 24 : hours.length === 24;
  return {
    next(wallMs) {
      const foundS = search(Math.max(Math.floor(wallMs / SECOND_MS), startS - 1));
      return foundS === undefined ? undefined : foundS * SECOND_MS;
    },
    skipped: isHourly ? "none" : "shifted",
    repeats: isHourly,
  };
}
