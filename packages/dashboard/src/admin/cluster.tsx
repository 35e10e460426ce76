import type { Member, Overview, ServerHealth } from "@belfry/client";
import type { JSX } from "preact";
import { bytes, count } from "../format.ts";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Facts, Heading } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";
import { PauseEverything } from "./controls.tsx";

const HUES = 6;

const MEMBER = {
  Host: ({ host, pid, version }: Member) => (
    <>
      {host}{" "}
      <span class="muted">
        pid {pid}, version {version}
      </span>
    </>
  ),
  "Clock offset#": ({ clockOffsetMs }: Member) => (
    <span class={Math.abs(clockOffsetMs) > 1000 ? "bad" : undefined}>{count(clockOffsetMs)} ms</span>
  ),
};

function Health({ reachedBy, missedBy }: ServerHealth): JSX.Element {
  if (missedBy === 0) return <span class="good">Answers</span>;
  return (
    <span class="bad">
      {reachedBy === 0 ? "Does not answer" : `Answers only ${reachedBy} of ${reachedBy + missedBy} pollers`}
    </span>
  );
}

export function Cluster({ figures }: { figures?: Overview }): JSX.Element {
  const load = useLoad((belfry) => belfry.cluster());
  return (
    <>
      <Heading title="Cluster">{figures && <PauseEverything isPaused={figures.paused} />}</Heading>
      <Loaded load={load}>
        {({ partitions, pollers, workers, servers, redis }) => {
          const indexOf = (id: string | null): number => pollers.findIndex((poller) => poller.id === id);
          const mark = (id: string | null): JSX.Element => (
            <b class={id ? `owner hue${indexOf(id) % HUES}` : "owner bad"}>
              {id ? String.fromCharCode(65 + (indexOf(id) % 26)) : "–"}
            </b>
          );
          return (
            <>
              <section>
                <h2>Servers</h2>
                <Facts
                  of={{
                    [redis[0]?.medium === "disk" ? "Kvrocks" : "Redis"]: load.error ? (
                      "Unknown"
                    ) : (
                      <span class="good">Answers</span>
                    ),
                    ...Object.fromEntries(
                      servers.map((server) => [server.name, <Health key={server.name} {...server} />]),
                    ),
                  }}
                />
              </section>
              <section>
                <h2>
                  Partitions <span class="muted">and the poller that owns each</span>
                </h2>
                <ol class="partitions">
                  {partitions.map(({ id, owner }) => (
                    <li key={id} title={`Partition ${id}: ${owner ?? "no owner"}`}>
                      {mark(owner)}
                      <span class="muted">{id}</span>
                    </li>
                  ))}
                </ol>
              </section>
              <section>
                <h2>Pollers</h2>
                <Table
                  items={pollers}
                  empty="None is running, so no schedule fires."
                  columns={{
                    Poller: ({ id }) => (
                      <>
                        {mark(id)} <code>{id}</code>
                      </>
                    ),
                    ...MEMBER,
                  }}
                />
              </section>
              <section>
                <h2>Workers</h2>
                <Table
                  items={workers}
                  empty="None is running, so nothing is pushed."
                  columns={{
                    Worker: ({ id }) => <code>{id}</code>,
                    ...MEMBER,
                    "Rescued#": ({ rescuedLastMinute = 0 }) => count(rescuedLastMinute),
                  }}
                />
                <p class="muted">
                  Rescued: tasks that had stalled, and that it took straight from the store in the last minute.
                </p>
              </section>
              <section>
                <h2>{redis[0]?.medium === "disk" ? "Kvrocks's disk" : "Redis memory"}</h2>
                {[...redis.entries()].map(([node, { usedBytes, limitBytes }]) => (
                  <p key={node} class="memory">
                    {redis.length > 1 && `Node ${node}: `}
                    {bytes(usedBytes)} {limitBytes > 0 ? `of ${bytes(limitBytes)}` : "in use, with no limit"}
                    {limitBytes > 0 && (
                      <meter aria-label="In use" value={usedBytes / limitBytes} low={0.8} high={0.9} optimum={0} />
                    )}
                  </p>
                ))}
              </section>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
