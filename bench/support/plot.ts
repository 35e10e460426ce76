import { writeFileSync } from "node:fs";
import { range } from "@belfry/tests/until";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [760, 380, 70, 600, 46, 330];
const COLOURS = ["#0b6bcb", "#d9480f", "#5aa9f0", "#2b8a3e", "#862e9c"];
const NINES = 3;
const DECADES = 3;

const text = (at, words, more = "") => `<text x="${at[0]}" y="${at[1]}" ${more}>${words}</text>`;
const rule = (path) => `<path d="${path}" stroke="#dde1e6"/>`;

function write(file: string, title: string, parts: string[]): void {
  const open = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" fill="#212529">`;
  const frame = [
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text([LEFT, 26], title, 'font-size="16" font-weight="600"'),
  ];
  writeFileSync(file, `${[open, ...frame, ...parts, "</svg>"].join("\n")}\n`);
}

/** With each one's name at its end. */
function curves(xs: string[], lines: { name: string; colour: string; ys: number[] }[]): string[] {
  let labelY = 0;
  return lines
    .toSorted((a, b) => a.ys.at(-1) - b.ys.at(-1))
    .flatMap(({ name, colour, ys }) => {
      const points = ys.map((at, step) => `${xs[step]},${at.toFixed(1)}`).join(" ");
      labelY = Math.max(labelY + 16, ys.at(-1) + 4);
      return [
        `<polyline points="${points}" fill="none" stroke="${colour}" stroke-width="2.5"/>`,
        text([RIGHT + 8, labelY.toFixed(1)], name, `fill="${colour}" font-weight="600"`),
      ];
    });
}

/** Each system's lateness by percentile, both on logarithmic scales, as SVG. */
export function plotLateness(file: string, series: Record<string, number[]>): void {
  const x = (share) => (LEFT + ((RIGHT - LEFT) * -Math.log10(1 - share)) / NINES).toFixed(1);
  const y = (ms) => BOTTOM - ((BOTTOM - TOP) * Math.min(DECADES, Math.log10(Math.max(1, ms)))) / DECADES;
  const parts = [
    ...[1, 3, 10, 30, 100, 300, 1000].flatMap((ms) => [
      rule(`M${LEFT} ${y(ms).toFixed(1)}H${RIGHT}`),
      text([LEFT - 8, (y(ms) + 4).toFixed(1)], `${ms.toLocaleString("en-US")} ms`, 'text-anchor="end"'),
    ]),
    ...[50, 90, 99, 99.9].flatMap((rank) => [
      rule(`M${x(rank / 100)} ${TOP}V${BOTTOM}`),
      text([x(rank / 100), BOTTOM + 22], `p${rank}`, 'text-anchor="middle"'),
    ]),
  ];
  const shares = range(61).map((step) => 1 - 10 ** ((-NINES * step) / 60));
  const lines = Object.entries(series).map(([name, values], index) => {
    const sorted = Float64Array.from(values).sort();
    return { name, colour: COLOURS[index], ys: shares.map((share) => y(sorted[Math.floor(share * sorted.length)])) };
  });
  write(file, "Lateness at 1,000 tasks a second, by percentile", [...parts, ...curves(shares.map(x), lines)]);
}

/** How many times the rate of one each of `counts` gives, beside what would be ideal. */
export function plotGrowth(file: string, counts: number[], series: Record<string, number[]>): void {
  const [most, top] = [counts.at(-1), Math.ceil(Math.max(...counts, ...Object.values(series).flat()))];
  const x = (count) => (LEFT + ((RIGHT - LEFT) * (count - 1)) / (most - 1)).toFixed(1);
  const y = (times) => BOTTOM - ((BOTTOM - TOP) * times) / top;
  const grid = [
    ...range(top + 1).flatMap((times) => [
      rule(`M${LEFT} ${y(times).toFixed(1)}H${RIGHT}`),
      text([LEFT - 8, (y(times) + 4).toFixed(1)], `${times}×`, 'text-anchor="end"'),
    ]),
    ...counts.map((count) => text([x(count), BOTTOM + 22], count, 'text-anchor="middle"')),
  ];
  const lines = Object.entries(series).map(([name, all], index) => ({ name, colour: COLOURS[index], ys: all.map(y) }));
  const ideal = { name: "in proportion", colour: "#868e96", ys: counts.map(y) };
  write(file, "One queue's rate, by the number of processes", [...grid, ...curves(counts.map(x), [ideal, ...lines])]);
}
