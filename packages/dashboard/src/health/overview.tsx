import type { Attention, Overview as Figures } from "@belfry/client";
import type { JSX } from "preact";
import { link } from "../address.ts";
import { PauseEverything } from "../admin/controls.tsx";
import { count, duration } from "../format.ts";
import { useLoad } from "../parts/load.tsx";
import { Badge, Figure, Heading, QueueName } from "../parts/marks.tsx";
import { type Columns, Table } from "../parts/table.tsx";
import { FirstTask } from "../tasks/first-task.tsx";
import { findingsOf } from "./findings.ts";
import { LastHour } from "./last-hour.tsx";
import { FindingText } from "./verdict.tsx";

const MOST_FINDINGS = 10;

const ATTENTION: Columns<Attention> = {
  Queue: QueueName,
  Why: ({ lateMs, failing, waitingOn, lastExpiredAt, dead }) => (
    <>
      {lateMs > 0 && <Badge is="late" />}
      {failing && <Badge is="failing" />}
      {waitingOn && <Badge is={waitingOn} />}
      {lastExpiredAt && <Badge is="expired" />}
      {dead > 0 && <Badge is="dead" />}
    </>
  ),
  "Overdue#": ({ overdue }) => count(overdue),
  "Behind by#": ({ lateMs, heldMs }) => lateMs + heldMs > 0 && duration(Math.max(lateMs, heldMs)),
  "Dead#": ({ name, dead }) => (dead > 0 ? <a href={link(["queues", name, "dead"])}>{count(dead)}</a> : 0),
};

function Details({ figures }: { figures: Figures }): JSX.Element {
  const { overdue, held, dead, isPartial, queues, moreQueues, minutes } = figures;
  const delivered = minutes?.reduce((sum, { succeeded }) => sum + succeeded, 0);
  return (
    <>
      <div class="figures">
        {delivered !== undefined && <Figure label="delivered in the last hour" value={delivered} />}
        <Figure label={isPartial ? "late, at least" : "late"} value={overdue - held} tone={overdue > held && "bad"} />
        <Figure label="held by a limit, breaker or pause" value={held} />
        <Figure label="dead letters" value={dead} tone={dead > 0 && "bad"} href={link(["dead"])} />
      </div>
      {minutes && <LastHour minutes={minutes} />}
      <section>
        <h2>Queues that need attention</h2>
        <Table items={queues} columns={ATTENTION} keyOf={({ name }) => name} empty="None." />
        {moreQueues > 0 && <p class="muted">And {count(moreQueues)} more.</p>}
      </section>
    </>
  );
}

/** The verdict above it says why there are no `figures`, if so. */
export function Overview({ figures }: { figures?: Figures }): JSX.Element {
  const { value: first } = useLoad((belfry) => belfry.listQueues().page({ limit: 1 }));
  const isEmpty = first?.items.length === 0 && first.nextCursor === null;
  const others = figures ? findingsOf(figures).slice(1, MOST_FINDINGS) : [];
  return (
    <>
      <Heading title="Overview">{figures && <PauseEverything isPaused={figures.paused} />}</Heading>
      {others.map((finding) => (
        <div key={finding.headline} class={`notice ${finding.tone}`}>
          <FindingText {...finding} />
        </div>
      ))}
      {isEmpty ? <FirstTask /> : figures && <Details figures={figures} />}
    </>
  );
}

export function AllDead({ figures }: { figures?: Figures }): JSX.Element {
  const listed = figures?.mostDead.reduce((sum, { dead }) => sum + dead, 0) ?? 0;
  return (
    <>
      <Heading title="Dead letters" />
      {figures && (
        <section>
          <Table
            items={figures.mostDead}
            keyOf={({ name }) => name}
            empty={figures.isPartial ? "No queue of a sample has dead tasks." : "No queue has dead tasks."}
            columns={{
              Queue: ({ name }) => (
                <a class="id" href={link(["queues", name, "dead"])}>
                  {name}
                </a>
              ),
              "Dead#": ({ dead }) => count(dead),
            }}
          />
          {listed < figures.dead && (
            <p class="muted">These are some of {count(figures.dead)}. Each queue's own page has its full count.</p>
          )}
        </section>
      )}
    </>
  );
}
