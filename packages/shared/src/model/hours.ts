export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

/** When attempts may start. A task's, its group's and its queue's combine field by field, in that order. */
export interface Hours {
  /** As "09:00". With `to` before it, the stretch crosses midnight, and belongs to the day on which it begins. */
  from?: string;
  to?: string;
  days?: (typeof WEEKDAYS)[number][];
  timezone?: string;
}
