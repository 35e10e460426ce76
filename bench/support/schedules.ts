import { offsetAtMs } from "@belfry/shared/model";
import { PAYLOAD } from "./loads.ts";

export const ZONES = Intl.supportedValuesOf("timeZone")
  .filter((_, n) => n % 8 === 0)
  .slice(0, 50);
const OFFSETS_MS = ZONES.map((zone) => offsetAtMs(zone, Date.now()));

/** Each is a daily rule in one of the zones, which next fires at `runAtMs`, to the second. */
export function addSchedulesTo(belfry, tasks) {
  const schedules = tasks.map(({ id, runAtMs }) => {
    const zone = Number(id.slice(5)) % ZONES.length;
    const wall = new Date(runAtMs + OFFSETS_MS[zone]);
    const cron = `${wall.getUTCSeconds() || ""} ${wall.getUTCMinutes()} ${wall.getUTCHours()} * * *`.trim();
    return { id, cron, timezone: ZONES[zone], payload: PAYLOAD };
  });
  return belfry.post("/v1/queues/schedules/schedules/batch", JSON.stringify({ schedules }), (text) =>
    text.startsWith(`{"created":${tasks.length},`),
  );
}
