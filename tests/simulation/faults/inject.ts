import { pause, world } from "../world/world.ts";
import { OF_PROCESSES } from "./of-processes.ts";
import { OF_SERVERS } from "./of-servers.ts";

export const FAULTS = [...OF_PROCESSES, ...OF_SERVERS];

/** Some kinds of fault, often several at once, while the users are busy. It ends when the last is over. */
export async function injectFaults(): Promise<void> {
  const { has, pick, between } = world.random;
  const share = pick([0.1, 0.25, 0.5]);
  const kinds = FAULTS.filter(({ name }) => has(name, world.theme ? share / 3 : share));
  const [faults, mostApartMs] = [[], pick(world.theme ? [200, 400] : [200, 400, 800, 2000])];
  for (await pause(between(0, 600)); world.isBusy && kinds.length > 0; await pause(between(0, mostApartMs)))
    faults.push(pick(kinds).inject());
  await Promise.all(faults);
}
