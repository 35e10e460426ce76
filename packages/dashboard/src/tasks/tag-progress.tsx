import { STATES } from "@belfry/shared/model";
import type { JSX } from "preact";
import { link } from "../address.ts";
import { count } from "../format.ts";
import { Loaded, useLoad } from "../parts/load.tsx";

export function TagProgress({ queue, tag }: { queue: string; tag: string }): JSX.Element {
  const load = useLoad((belfry) => belfry.queue(queue).tasks.count(tag));
  return (
    <section>
      <h2>Progress of the tag “{tag}”</h2>
      <Loaded load={load}>
        {({ counts, exact }) => {
          const all = STATES.reduce((sum, state) => sum + counts[state], 0);
          const ended = all - counts.scheduled - counts.running;
          return (
            <>
              <p class="memory">
                {count(ended)} of {exact ? "" : "the first "}
                {count(all)} stored tasks have ended.
                <progress aria-label="Ended" value={ended} max={Math.max(1, all)} />
              </p>
              <p class="actions">
                {STATES.filter((state) => counts[state] > 0).map((state) => (
                  <a key={state} href={link(["queues", queue, "tasks"], { state, tag })}>
                    {count(counts[state])} {state}
                  </a>
                ))}
              </p>
            </>
          );
        }}
      </Loaded>
    </section>
  );
}
