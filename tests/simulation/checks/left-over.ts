// A store whose tasks are all gone has nothing left of them.
import { until, world } from "../world/world.ts";

const OF_A_STORE =
  /^((fence|format|token_key|pulses|members|pause_of_all|queue_version|barrier|last_turn|zones|audit\w*|quotas) |queue_copies [*@])/;
/** Every store has a mark under each of these, which shuts older releases out. */
const OLD_NAMES = /^(settings|queue_settings|heads|last_version|last_queue_version|api_keys|scoped_keys|pause) /;
const OF_A_QUEUE = /^(queues|queue_names|queue_copies|limiters|deferred|pull_due) /;

export async function expectNothingLeft({ hasQueues }): Promise<void> {
  const mayStay = [OF_A_STORE, OLD_NAMES, ...(hasQueues ? [OF_A_QUEUE] : [])];
  let left = [];
  async function isClean(): Promise<boolean> {
    left = [...world.ledger.tasks.keys()];
    if (left.length > 0) return false;
    const entries = await world.hold(() => world.redis.real.entries());
    left = entries
      .map(([key, member]) => `${key.split("}:")[1]} ${member}`)
      .filter((one) => !mayStay.some((kind) => kind.test(one)));
    return left.length === 0;
  }
  if (!(await until(isClean, 60_000)))
    world.fail("left-over", JSON.stringify(left.sort().slice(0, 8)), world.ledger.tasks.keys().next().value);
}
