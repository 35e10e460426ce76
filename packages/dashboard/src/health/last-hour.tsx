import type { Overview } from "@belfry/client";
import type { JSX } from "preact";
import { clock, count, duration } from "../format.ts";
import { Chart } from "../parts/chart.tsx";

export function LastHour({ minutes }: { minutes: NonNullable<Overview["minutes"]> }): JSX.Element {
  return (
    <div class="columns">
      <section>
        <h2>Attempts a minute</h2>
        <Chart
          title="Attempts a minute"
          isStacked
          series={[
            ["succeeded", "main"],
            ["failed", "fault"],
          ]}
          format={count}
          empty="No attempts in the last hour."
          steps={minutes.map(({ at, succeeded, failed }) => ({ label: clock(at), values: [succeeded, failed] }))}
        />
      </section>
      <section>
        <h2>
          Lateness <span class="muted">in queues without limits</span>
        </h2>
        <Chart
          title="Lateness"
          series={[
            ["99th percentile", "faint"],
            ["median", "main"],
          ]}
          format={duration}
          empty="No such attempts in the last hour."
          steps={minutes.map(({ at, latenessP50Ms = 0, latenessP99Ms = 0 }) => ({
            label: clock(at),
            values: [latenessP99Ms, latenessP50Ms],
          }))}
        />
      </section>
    </div>
  );
}
