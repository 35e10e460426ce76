/** A cron rule of any dialect, in the terms that croner and cronstrue share. Weekdays count from Sunday, which is 0. */
export interface Pattern {
  seconds: string;
  minutes: string;
  hours: string;
  days: string;
  months: string;
  weekdays: string;
  years?: string;
  /** A day must fit both day fields. Otherwise either will do, where neither is `*`. */
  needsBoth: boolean;
  /** The days that `days` means in one month, where croner lacks its forms or reads them otherwise. */
  daysIn?(month: Month): number[];
  /** Its minute or hour begins with `*`, or it names every hour. */
  followsRealTime: boolean;
}

export interface Month {
  length: number;
  /** Of its first day. */
  weekday: number;
}
