import { fullId, SECOND_MS } from "@belfry/shared/model";
import { keyOf } from "../checks/ledger.ts";
import { pause, world } from "../world/world.ts";
import { call } from "./client.ts";
import { Settings } from "./settings.ts";
import { drawContent } from "./tasks.ts";

/** Each fires every `apartMs`, from a `startAt` on an even second. */
const RULES = [
  { rule: { every: "1s" }, apartMs: SECOND_MS },
  { rule: { cron: "*/2 * * * * *" }, apartMs: 2 * SECOND_MS },
];
const LASTS_MS = 6 * SECOND_MS;

/** Creates one schedule, and changes it a few times. */
export async function runSchedule(queue): Promise<void> {
  const { pick, between, chance, has } = world.random;
  await pause(between(0, 1000));
  const [id, group] = [`s${world.schedules.size + 1}`, pick([undefined, ...queue.groups.keys()])];
  const { rule, apartMs } = pick(RULES);
  const startAt = Math.ceil(world.redis.clock.nowMs / 2000) * 2000;
  const timing = { ...rule, startAt, endAt: startAt + LASTS_MS, maxRuns: pick([undefined, 3]) };
  const body = {
    ...timing,
    misfire: pick(["all", "all", "latest", "skip"]),
    overlap: pick(["allow", "allow", "skip"]),
  };
  const key = keyOf(queue.name, fullId(id, group));
  const schedule = { ...body, key, queue, id, group, apartMs, settings: new Settings() };
  world.schedules.set(key, schedule);
  const send = (name, body?) => call(name, { queue: queue.name, id, group, body }, key);
  const put = () => send("putSchedule", { ...body, ...drawContent(queue) });

  const { status } = await put();
  if (status < 300) schedule.storedByMs = world.redis.clock.latestMs(0);
  const change = (values, request) => schedule.settings.change(values, request);
  const changes = {
    async pause() {
      await change({ isHeld: true }, () => send("pauseSchedule"));
      await pause(between(0, 2500));
      await change({ isHeld: false }, () => send("resumeSchedule"));
    },
    trigger: () => change({ isTriggered: true }, () => send("triggerSchedule")),
    backfill: () =>
      change({ isBackfilling: true }, () =>
        send("backfillSchedule", { from: startAt, to: Math.max(startAt, Math.floor(world.redis.clock.nowMs)) }),
      ),
    replace: () => change({ isReplaced: true }, put),
    remove: () =>
      change({ isHeld: true, isDeleted: true }, () =>
        chance(0.5) ? send("deleteSchedule") : send("deleteSchedules", { ids: [id], group }),
      ),
  };
  while (has("changes of schedules") && chance(0.7) && !schedule.settings.values.isDeleted) {
    await pause(between(0, 2000));
    if (world.isBusy) await changes[pick(Object.keys(changes))]();
  }
}
