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

/** The next of the viewer's own minutes, half hours or midnights. A day has 23 or 25 hours when the clocks change. */
function edgeAfter(ms: number, stepMs: number): number {
  const date = new Date(ms);
  return stepMs === DAY_MS
    ? date.setHours(24, 0, 0, 0)
    : ms + stepMs - ((ms - date.getTimezoneOffset() * MINUTE_MS) % stepMs);
}

/** From now to the period's very end, so the first and last steps are short. Steps of one length share a request. */
async function readForecast(belfry: Belfry, name: string, period: Period) {
  const [{ lengthMs, stepMs }, fromMs] = [PERIODS[period], nowMs()];
  const endMs = fromMs + lengthMs;
  const runs: { from: number; to: number; step: string }[] = [];
  for (let from = fromMs; from < endMs; ) {
    const [last, to] = [runs.at(-1), Math.min(edgeAfter(from, stepMs), endMs)];
    const step = `${to - from}ms`;
    if (last?.step === step) last.to = to;
    else runs.push({ from, to, step });
    from = to;
  }
  const stretches = [...runs, { from: endMs, to: fromMs + CENTURY_MS, step: `${CENTURY_MS}ms` }];
  const steps = (await Promise.all(stretches.map((stretch) => belfry.queue(name).forecast(stretch)))).flat();
  return { steps: steps.slice(0, -1), later: steps.at(-1)?.count ?? 0 };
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
