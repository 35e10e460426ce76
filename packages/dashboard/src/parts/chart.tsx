import type { JSX } from "preact";

export interface Step {
  label: string;
  /** One for each series. */
  values: number[];
}

interface Props {
  title: string;
  series: [name: string, tone: string][];
  steps: Step[];
  format(value: number): string;
  /** Otherwise each series stands in front of the last. */
  isStacked?: boolean;
  empty: string;
}

/** 2, 4 or 10 times a power of ten, so that its half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([2, 4, 6, 10].find((step) => step * power >= value) ?? 10);
}

export function Chart({ title, series, steps, format, isStacked, empty }: Props): JSX.Element {
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  const heights = steps.map(({ values }) => (isStacked ? sum(values) : Math.max(...values)));
  const peak = Math.max(...heights);
  if (peak === 0) return <p class="empty chart-empty">{empty}</p>;
  const top = roundUp(peak);
  const ticks = [0, 1, 2, 3].map((quarter) => steps[Math.floor((quarter * steps.length) / 4)]?.label);
  return (
    <figure class="chart">
      <div class="scale" aria-hidden="true">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <svg
        viewBox={`0 0 ${steps.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title}. The peak is ${format(peak)}, at ${steps[heights.indexOf(peak)]?.label}.`}
      >
        <path class="grid" d={`M0 0H${steps.length}M0 50H${steps.length}M0 100H${steps.length}`} />
        {steps.map(({ label, values }, x) => (
          <g key={x}>
            <title>{`${label}: ${values.map((value, n) => `${format(value)} ${series[n]?.[0]}`).join(", ")}`}</title>
            <rect class="column" x={x} width="1" height="100" />
            {values.map((value, n) => {
              // A single task among thousands must still show.
              const height = value === 0 ? 0 : Math.max(1, (100 * value) / top);
              const below = isStacked ? (100 * sum(values.slice(0, n))) / top : 0;
              return (
                <rect
                  key={series[n]?.[0]}
                  class={series[n]?.[1]}
                  x={x + 0.12}
                  width="0.76"
                  y={100 - below - height}
                  height={height}
                />
              );
            })}
          </g>
        ))}
      </svg>
      <div class="ticks" aria-hidden="true">
        {ticks.map((label) => (
          <span key={label}>{label}</span>
        ))}
      </div>
      {series.length > 1 && (
        <figcaption>
          {series.map(([name, tone]) => (
            <span key={name} class={tone}>
              {name}
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}
