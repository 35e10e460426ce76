import {
  badField,
  type GivenGroup,
  type GroupInput,
  ORDER_NEEDS_ONE,
  Problem,
  withoutNulls,
} from "@belfry/shared/input";
import { allowedForGroups, type GroupSettings, type Queue } from "@belfry/shared/model";
import { StoreUnavailable, sleep } from "@belfry/shared/platform";
import {
  changeGroup,
  copyQueue,
  ensureKey,
  type Group,
  newSecret,
  type OwnParts,
  pauseGroup,
  readGroup,
  type Store,
  supplyZone,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { refuseUnusable } from "../queues/targets.ts";
import { existingQueue } from "../tasks/problems.ts";

const MOST_TRIES = 20;

const HAS_WORK = new Problem(
  "group_not_empty",
  "The request would take the target from a group that has unfinished tasks or schedules. Cancel and delete those first, or keep the target: PATCH changes only what it is given.",
);

/** Repeats `turn` until the group's partition has agreed with it on the queue and the group. Answers that queue. */
async function untilChanged(store: Store, name: string, turn: (queue: Queue) => Promise<unknown>): Promise<Queue> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const queue = await existingQueue(store, name);
    const outcome = await turn(queue);
    if (outcome === "changed") return queue;
    if (outcome === "has-work") throw HAS_WORK;
    if (outcome === "unknown-queue") await copyQueue(store, queue);
    if (outcome === "stale-group") await sleep(Math.random() * 5 * tries);
  }
  throw new StoreUnavailable("the queue or the group keeps changing");
}

export const setGroupPause = (store: Store, name: string, group: string, isPaused: boolean): Promise<Queue> =>
  untilChanged(store, name, (queue) => pauseGroup(store, queue, group, isPaused));

type Edit = (before: Group, queue: Queue) => OwnParts | Promise<OwnParts>;

export async function editGroup(store: Store, name: string, group: string, edit: Edit) {
  let edited!: { before: Group; after: OwnParts };
  const queue = await untilChanged(store, name, async (queue) => {
    const before = await readGroup(store, queue, group);
    edited = { before, after: await edit(before, queue) };
    if (edited.after.endpoint && !queue.headerKey) return ensureKey(store, name);
    return changeGroup(store, queue, before, edited.after);
  });
  return { queue, ...edited };
}

/** Settings that somebody gives are kept for good. */
export const inputOf = ({ settings, endpoint }: OwnParts): GroupInput => ({
  ...settings,
  usedAtMs: undefined,
  target: endpoint?.target,
});

function refuseDisorder({ ordered, concurrency }: GroupSettings, usual: GroupSettings = {}): void {
  if (ordered && (concurrency ?? 1) > 1) throw badField("ordered", ORDER_NEEDS_ONE);
  if (ordered && (concurrency ?? usual.concurrency ?? 1) > 1)
    throw badField(
      "ordered",
      `${ORDER_NEEDS_ONE}, and the queue's perGroup has ${usual.concurrency}; add "concurrency": 1`,
    );
  if (usual.ordered && (concurrency ?? 1) > 1 && ordered !== false)
    throw badField(
      "concurrency",
      'above 1 would end the order that the queue\'s perGroup asks for; add "ordered": false if you mean that',
    );
}

/** A PUT, or without `replaces` a PATCH. A group gets a secret with its first target, and loses its secrets with the target. */
export function configureGroup({ store, guard }: ApiContext, given: GivenGroup, replaces: boolean): Edit {
  return async (before, queue) => {
    const { target, ...settings } = withoutNulls({ ...(!replaces && inputOf(before)), ...given });
    refuseDisorder(settings, queue.settings.perGroup);
    if (given.target && queue.settings.pull)
      throw badField("target", "cannot be given in a pull queue, which delivers nothing; leave it out");
    if (given.target) await refuseUnusable(guard, "target", given.target, allowedForGroups(queue.settings));
    if (given.hours?.timezone) await supplyZone(store, given.hours.timezone);

    const { endpoint } = before;
    if (!target) return { settings, endpoint: endpoint?.target ? undefined : endpoint };
    return {
      settings,
      endpoint: { target, secrets: endpoint?.secrets[0] ? endpoint.secrets : [{ secret: newSecret() }] },
    };
  };
}
