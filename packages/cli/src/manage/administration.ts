import type { Command } from "commander";
import { type Define, EXIT, type Session } from "./action.ts";
import { addKeyCommands } from "./keys.ts";
import { warn, write } from "./output.ts";
import { upgrade } from "./upgrade.ts";

async function status({ belfry, settings: { url }, out }: Session): Promise<number> {
  if (!(await belfry.isReady())) {
    // Any route's refusal has the reason.
    await belfry.overview().catch((error) => warn(error.message));
    return out.one({ url, ready: false }).then(() => EXIT.unavailable);
  }
  const { paused, lateMs, overdue, held, dead, queues, moreQueues, isPartial } = await belfry.overview();
  const cluster = (await belfry.me()).access === "admin" ? await belfry.cluster() : undefined;
  const [pollers, workers] = [cluster?.pollers.length, cluster?.workers.length];
  const totals = { url, ready: true, paused, pollers, workers, lateMs, overdue, held, dead };
  await out.one(out.asJson ? { ...totals, queues, moreQueues, isPartial } : totals);
  if (!out.asJson && queues.length > 0)
    await write("\n").then(() =>
      out.many(queues, ["name", "lateMs", "overdue", "waitingOn", "heldMs", "dead", "failing"]),
    );
  if (!out.asJson && moreQueues > 0) warn(`${moreQueues} more queues need attention.`);
  if (!out.asJson && isPartial) warn("This comes from a sample of the queues.");
  return lateMs > 60_000 || pollers === 0 || workers === 0 ? EXIT.failed : EXIT.ok;
}

export function addAdministrationCommands(program: Command, define: Define): void {
  addKeyCommands(program, define);

  define(
    program,
    "status",
    "show whether Belfry is up and on time; it fails if work is a minute late",
    "belfry status",
    status,
  );

  define(
    program,
    "upgrade",
    "shut out the processes of an older release, and migrate the store; it cannot be undone. It uses BELFRY_REDIS_URL if that is set, and else the api, with the admin key",
    "kubectl -n belfry exec NEW-POD -- belfry upgrade",
    upgrade,
  );

  const clock = program.command("clock").description("read Belfry's clock, and move a test clock");

  define(clock, "get", "show the time by which tasks come due", "belfry clock get", async ({ belfry, out }) =>
    out.one(await belfry.clock()),
  );

  define(
    clock,
    "advance",
    "move a test clock forward, and deliver all that comes due on the way",
    "belfry clock advance --by 30d",
    async ({ belfry, out }, goal: { by?: string; to?: string }) => out.one(await belfry.advanceClock(goal)),
  )
    .option("--by <duration>", "how far")
    .option("--to <time>", "or to when")
    .option("--timezone <zone>", "places a time that has no offset");

  define(
    program,
    "doctor",
    "check the api, the servers that the settings name, and the clocks, and say how to mend each",
    "belfry doctor",
    async (session) => (await import("../doctor/doctor.ts")).doctor(session),
  );
}
