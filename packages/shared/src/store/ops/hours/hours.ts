import { type Hours, type Shard, WEEKDAYS } from "@belfry/shared/model";
import { SCRIPT_TASKS, type Store, shardScript } from "../../runtime/index.ts";
import { stepOf } from "../dispatch/pace.ts";
import { writeZone } from "./zones.ts";

const run = shardScript<{ step: number }, { woken: number; hasWorked: boolean; wantedZones: string[] }>("tend-hours");

const minutesOf = (time: string | undefined): number | undefined =>
  time?.split(":").reduce((minutes, part) => 60 * minutes + Number(part), 0);

/** As openings.lua reads them. */
export function storedHours(hours: Hours | undefined): object | undefined {
  const days = hours?.days?.reduce((bits, day) => bits | (1 << WEEKDAYS.indexOf(day)), 0);
  return hours && { from: minutesOf(hours.from), to: minutesOf(hours.to), days, zone: hours.timezone };
}

export async function tendHours(store: Store, shard: Shard): Promise<{ woken: number; hasWorked: boolean }> {
  // Twice the usual step, since its tasks cost less than groups, and an opening has to keep ahead of the workers.
  const tended = await run(store, shard, { step: Math.min(SCRIPT_TASKS, 2 * stepOf(store)) });
  await Promise.all(tended.wantedZones.map((zone) => writeZone(store, shard.partition, zone)));
  return tended;
}
