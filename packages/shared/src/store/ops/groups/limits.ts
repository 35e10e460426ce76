import { durationMs, type GroupSettings } from "@belfry/shared/model";
import { storedHours } from "../hours/hours.ts";

/** As for a queue: the period is taken as a little longer, so that requests which are bunched on their way keep to it. */
const MARGIN_SHARE = 0.07;
const MAX_MARGIN_MS = 100;
/** Of the margin, for starts that come late. */
const CATCH_UP_SHARE = 1 / 2;

/** Settings as group-state.lua reads them. */
export function storedLimits(given: GroupSettings): object {
  const { breaker } = given;
  const settings = {
    ...given,
    openHours: storedHours(given.hours),
    breakerMs: breaker && {
      failures: breaker.failures,
      cooldownMs: durationMs(breaker.cooldown),
      pauseAfterMs: breaker.pauseAfter && durationMs(breaker.pauseAfter),
    },
  };
  if (!settings.rate) return settings;
  const perMs = durationMs(settings.rate.per);
  const marginMs = Math.min(MARGIN_SHARE * perMs, MAX_MARGIN_MS);
  return {
    ...settings,
    pace: { intervalMs: (perMs + marginMs) / settings.rate.limit, catchUpMs: marginMs * CATCH_UP_SHARE },
  };
}
