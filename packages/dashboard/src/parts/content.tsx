import type { Content } from "@belfry/client";
import type { JSX } from "preact";
import { describeHeaders, describeHours, describeRetry, describeTarget } from "../queues/describe.ts";
import { useLoad } from "./load.tsx";

export function Json({ title, of }: { title: string; of: unknown }): JSX.Element | null {
  if (of === undefined) return null;
  return (
    <section>
      <h2>{title}</h2>
      <pre>{JSON.stringify(of, null, 2)}</pre>
    </section>
  );
}

export function Payload({ of }: { of: Content & { payloadOmitted?: true } }): JSX.Element {
  const text = of.body ?? of.bodyBase64 ?? JSON.stringify(of.payload, null, 2);
  return (
    <section>
      <h2>
        Payload{" "}
        <span class="muted">
          {of.contentType}
          {of.bodyBase64 && ", shown in base64"}
        </span>
      </h2>
      {text === undefined ? (
        <p class="empty">{of.payloadOmitted ? "A task that succeeds drops a payload above 1 KiB." : "It has none."}</p>
      ) : (
        <pre>{text}</pre>
      )}
    </section>
  );
}

/** How a task or schedule is delivered, with what it takes from its group and its queue as they are now. */
export function useDelivery(own: Content & { queue: string; group?: string }): Record<string, string | undefined> {
  // Reading a queue counts its tasks in every partition.
  const { value: [queue, group] = [] } = useLoad(
    (belfry) =>
      Promise.all([
        belfry.queue(own.queue).get(),
        own.group ? belfry.queue(own.queue).groups.get(own.group) : undefined,
      ]),
    [],
    { once: true },
  );
  const target = own.target ?? group?.target ?? queue?.target;
  const whose = own.target ? "" : ` (${group?.target ? "its group's" : "the queue's"})`;
  return {
    Target: queue?.pull ? "A consumer takes it" : target && describeTarget(target) + whose,
    Path: own.path,
    Headers: describeHeaders(target),
    Priority: own.priority?.toString(),
    Hours: describeHours({ ...queue?.hours, ...group?.hours, ...own.hours }),
    Timeout: own.timeout ?? queue?.timeout,
    Retries: queue && describeRetry(queue.retry, own.retry),
    "Expires after": own.expiresAfter ?? queue?.expiresAfter,
    "On failure": describeTarget(own.onFailure),
    "On success": describeTarget(own.onSuccess),
  };
}
