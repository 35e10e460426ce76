import type { Overview as Figures } from "@belfry/client";
import type { JSX } from "preact";
import { type Address, link, viewKey } from "./address.ts";
import { Audit } from "./admin/audit.tsx";
import { Cluster } from "./admin/cluster.tsx";
import { Keys } from "./admin/keys.tsx";
import { Group } from "./groups/group.tsx";
import { AllDead, Overview } from "./health/overview.tsx";
import type { Load } from "./parts/load.tsx";
import { Heading } from "./parts/marks.tsx";
import { Queue } from "./queues/queue.tsx";
import { Queues } from "./queues/queues.tsx";
import { Schedule } from "./schedules/schedule.tsx";
import { Search } from "./tasks/search.tsx";
import { Task } from "./tasks/task.tsx";

/** Each is keyed by what it shows, so that nothing of the last view stays while the next loads. */
export function View({ address, overview }: { address: Address; overview: Load<Figures> }): JSX.Element {
  const [{ query }, [section, queue, tab, id]] = [address, address.path];
  const key = viewKey(address.path, query);
  if (section === undefined) return <Overview figures={overview.value} />;
  if (section === "dead") return <AllDead figures={overview.value} />;
  if (section === "cluster") return <Cluster figures={overview.value} />;
  if (section === "keys") return <Keys key={key} />;
  if (section === "audit") return <Audit key={key} query={query} />;
  if (section === "search" && query.q) return <Search key={key} text={query.q} />;
  if (section === "queues" && !queue) return <Queues key={key} query={query} />;
  if (section === "queues" && queue && ![queue, id].some((name) => /^\.\.?$/.test(name ?? ""))) {
    const name = id && { queue, id, group: query.group };
    if (tab === "tasks" && name) return <Task key={key} {...name} />;
    if (tab === "schedules" && name) return <Schedule key={key} {...name} />;
    if (tab === "groups" && id) return <Group key={key} queue={queue} group={id} />;
    return <Queue key={queue} name={queue} tab={tab} query={query} />;
  }
  return <Heading title="There is no such page" trail={[["Overview", link([])]]} />;
}
