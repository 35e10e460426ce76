import type { Rule } from "@belfry/client";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { moment } from "../format.ts";
import { whyUnread } from "../forms/errors.ts";
import type { Field } from "../forms/field.ts";
import { useLoad } from "../parts/load.tsx";
import { Time } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";

export const NEXT_RUNS = 5;
const TYPING_MS = 250;

export const Runs = ({
  times,
  zone,
  empty,
}: {
  times: string[];
  zone: string;
  empty: JSX.Element | string;
}): JSX.Element => (
  <Table
    items={times}
    empty={empty}
    columns={{ [`In ${zone}`]: (at) => moment(at, zone), "In your zone": (at) => <Time at={at} /> }}
  />
);

export const Warnings = ({ of }: { of: string[] }): JSX.Element => (
  <>
    {of.map((warning) => (
      <p key={warning} class="notice warn">
        {warning}
      </p>
    ))}
  </>
);

/** What a rule means and when it would fire, as soon as the user stops typing. */
export function Preview({ rule, fields }: { rule: Rule; fields: Field[] }): JSX.Element {
  const typed = JSON.stringify(rule);
  const [asked, setAsked] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const { value, error } = useLoad(
    (belfry) => belfry.explainSchedule({ ...JSON.parse(asked), count: NEXT_RUNS }),
    [asked],
    { once: true },
  );
  if (error) return <p class="notice warn">{whyUnread(error, fields)}</p>;
  if (!value) return <p class="muted">Reading the rule…</p>;
  return (
    <div class="preview">
      <strong>{value.description}</strong>
      <Warnings of={value.warnings} />
      <Runs times={value.next} zone={value.timezone} empty="It never fires again." />
    </div>
  );
}
