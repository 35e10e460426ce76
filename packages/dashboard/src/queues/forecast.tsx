import type { Belfry, CountedQueue } from "@belfry/client";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@belfry/shared/model";
import type { JSX } from "preact";
import { link } from "../address.ts";
import { nowMs } from "../clock.ts";
import { clock, count, day } from "../format.ts";
import { Chart } from "../parts/chart.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";

const PERIODS = {
  hour: { lengthMs: HOUR_MS, stepMs: MINUTE_MS, label: clock },
  day: { lengthMs: DAY_MS, stepMs: HOUR_MS / 2, label: clock },
  month: { lengthMs: 31 * DAY_MS, stepMs: DAY_MS, label: day },
};
/** Nearly as far ahead as Belfry takes a time. */
const CENTURY_MS = 36_499 * DAY_MS;

type Period = keyof typeof PERIODS;

/** From now to the period's very end. Steps begin on the viewer's own half hours and midnights, so the first and last are short. */
async function readForecast(belfry: Belfry, name: string, period: Period) {
  const { lengthMs, stepMs } = PERIODS[period];
  const fromMs = nowMs();
  const edgeMs = fromMs + stepMs - ((fromMs - new Date(fromMs).getTimezoneOffset() * MINUTE_MS) % stepMs);
  const read = (from: number, to: number, ms: number) => belfry.queue(name).forecast({ from, to, step: `${ms}ms` });
  const endMs = Math.max(fromMs + lengthMs, edgeMs + 1);
  const [first, rest, later] = await Promise.all([
    read(fromMs, edgeMs, stepMs),
    read(edgeMs, endMs, stepMs),
    read(endMs, fromMs + CENTURY_MS, CENTURY_MS),
  ]);
  return { steps: [...first, ...rest], later: later[0]?.count ?? 0 };
}

export function Forecast({ queue, period: asked = "" }: { queue: CountedQueue; period?: string }): JSX.Element {
  const period = Object.hasOwn(PERIODS, asked) ? (asked as Period) : "day";
  const load = useLoad((belfry) => readForecast(belfry, queue.name, period));
  return (
    <section>
      <div class="heading">
        <h2>Coming due</h2>
        <nav class="choice" aria-label="Period">
          {Object.keys(PERIODS).map((each) => (
            <a
              key={each}
              id={`period-${each}`}
              href={link(["queues", queue.name], { period: each })}
              aria-current={each === period ? "page" : undefined}
            >
              {each}
            </a>
          ))}
        </nav>
      </div>
      <Loaded load={load}>
        {({ steps, later }) => (
          <>
            <p class="muted">
              {count(queue.counts.overdue)} overdue, {count(steps.reduce((sum, step) => sum + step.count, 0))} in the
              next {period} and {count(later)} later.
              {queue.schedules > 0 && " Besides the scheduled tasks, that counts each schedule's next run."}
            </p>
            <Chart
              title={`Tasks due in the next ${period}`}
              series={[["due", "main"]]}
              format={count}
              empty={`Nothing is due in the next ${period}.`}
              steps={steps.map((step) => ({ label: PERIODS[period].label(step.at), values: [step.count] }))}
            />
          </>
        )}
      </Loaded>
    </section>
  );
}
