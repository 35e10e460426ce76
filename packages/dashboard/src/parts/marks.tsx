import type { Task } from "@belfry/client";
import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { link, taskLink } from "../address.ts";
import { count, moment, relative } from "../format.ts";

const TONES: Record<string, string> = {
  succeeded: "good",
  running: "busy",
  dead: "bad",
  expired: "warn",
  paused: "warn",
  breaker: "bad",
  late: "bad",
  failing: "bad",
  cancelling: "warn",
  lapsed: "warn",
};

export const Badge = ({ is }: { is: string }): JSX.Element => <span class={`badge ${TONES[is] ?? ""}`}>{is}</span>;

export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {moment(at)} <span class="muted">{relative(at)}</span>
    </time>
  );
}

export function Heading({
  title,
  trail = [],
  children,
}: {
  title: string;
  trail?: [string, string][];
  children?: ComponentChildren;
}): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Belfry`;
  }, [title]);
  return (
    <div class="heading">
      <div>
        {trail.length > 0 && (
          <p class="trail">
            {trail.map(([text, href]) => (
              <a key={href} href={href}>
                {text}
              </a>
            ))}
          </p>
        )}
        <h1 tabIndex={-1}>{title}</h1>
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}

export function Figure({
  label,
  value,
  tone,
  href,
}: {
  label: string;
  value: string | number;
  tone?: string | false;
  href?: string;
}): JSX.Element {
  const content = (
    <>
      <strong class={tone || undefined}>{typeof value === "number" ? count(value) : value}</strong>
      <span>{label}</span>
    </>
  );
  return href ? (
    <a class="figure" href={href}>
      {content}
    </a>
  ) : (
    <div class="figure">{content}</div>
  );
}

/** Leaves out those that have no value. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl>
      {Object.entries(of).map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export const Tags = ({ tags = [] }: { tags?: string[] }): JSX.Element => (
  <>
    {tags.map((tag) => (
      <a key={tag} class="badge" href={link(["search"], { q: tag })}>
        {tag}
      </a>
    ))}
  </>
);

export const QueueName = ({ name }: { name: string }): JSX.Element => (
  <a class="id" href={link(["queues", name])}>
    {name}
  </a>
);

/** The way from the list of queues down to one of a queue's tabs. */
export const trailTo = (queue: string, tab: string, label: string): [string, string][] => [
  ["Queues", link(["queues"])],
  [queue, link(["queues", queue])],
  [label, link(["queues", queue, tab])],
];

export const TaskId = (task: Task): JSX.Element => (
  <a class="id" href={taskLink(task)}>
    {task.id}
    {task.group && <span class="muted"> in {task.group}</span>}
  </a>
);

export const TaskState = ({ state, waitingOn, interrupted, cancelRequested }: Task): JSX.Element => (
  <>
    <Badge is={state} />
    {waitingOn && <Badge is={waitingOn} />}
    {interrupted && <Badge is="lapsed" />}
    {cancelRequested && <Badge is="cancelling" />}
  </>
);
