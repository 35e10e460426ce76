import type { Content } from "@belfry/client";
import type { JSX } from "preact";
import { useLoad } from "./load.tsx";
import { describeTarget } from "./marks.tsx";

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
  const text = of.body ?? JSON.stringify(of.payload, null, 2);
  return (
    <section>
      <h2>
        Payload <span class="muted">{of.contentType}</span>
      </h2>
      {text === undefined ? (
        <p class="empty">{of.payloadOmitted ? "A task that succeeds drops a payload above 1 KiB." : "It has none."}</p>
      ) : (
        <pre>{text}</pre>
      )}
    </section>
  );
}

export function InheritedTarget({ queue }: { queue: string }): JSX.Element {
  // Reading a queue counts its tasks in every partition.
  const { value } = useLoad((belfry) => belfry.queue(queue).get(), [], { once: true });
  return (
    <>
      {describeTarget(value?.target)}{" "}
      <span class="muted">{value?.pull ? "a consumer takes it" : "the queue's current one"}</span>
    </>
  );
}
