import type { CountedQueue } from "@belfry/client";
import type { JSX } from "preact";
import { go, link } from "../address.ts";
import { counted } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Filled } from "../forms/field.ts";
import { ensureNamed, TYPE_THE_NAME } from "../forms/type-the-name.ts";
import { Facts } from "../parts/marks.tsx";
import { SigningSecrets } from "../parts/secrets.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import {
  describeBreaker,
  describeDelivery,
  describeHeaders,
  describeHours,
  describeLimits,
  describeRetry,
  describeTarget,
} from "./describe.ts";
import { EditQueue } from "./settings-form.tsx";

function Deletion({ queue: { name, counts, schedules } }: { queue: CountedQueue }): JSX.Element {
  const { belfry } = useSession();
  async function submit(filled: Filled): Promise<string> {
    ensureNamed(filled, name);
    await belfry.queue(name).delete({ force: true });
    go(link(["queues"]));
    return `The queue ${name} is deleted.`;
  }
  return (
    <Dialog title={`Delete ${name}?`} confirm="Delete the queue" isDangerous sections={TYPE_THE_NAME} submit={submit}>
      <p>
        This erases {counted(counts.scheduled + counts.running, "unfinished task")}, {counted(schedules, "schedule")}{" "}
        and all of its history, for good.
      </p>
    </Dialog>
  );
}

export function Settings({ queue }: { queue: CountedQueue }): JSX.Element {
  const { name, retry, breaker, perGroup, bundle } = queue;
  const { belfry, may } = useSession();
  const client = belfry.queue(name);
  return (
    <section>
      <div class="heading">
        <h2>Settings</h2>
        {may("manage") && (
          <div class="actions">
            <a href={link(["audit"], { queue: name })}>Who changed them</a>
            <Button opens={async () => <EditQueue queue={await client.get()} />}>Edit settings…</Button>
            <SigningSecrets of={client} />
            <Button opens={async () => <Deletion queue={await client.get()} />}>Delete queue…</Button>
          </div>
        )}
      </div>
      <Facts
        of={{
          Target: describeDelivery(queue),
          Headers: describeHeaders(queue.target),
          "Allowed targets": queue.allowedTargets?.join(", "),
          Limits: describeLimits(queue) || "None",
          Hours: describeHours(queue.hours),
          Bundles:
            bundle &&
            `Up to ${counted(bundle.max, "task")} in a request${bundle.wait ? `, and a group's waits ${bundle.wait} to fill` : ""}`,
          "Each group": perGroup && describeLimits(perGroup),
          "Each group's breaker": describeBreaker(perGroup),
          Breaker: breaker ? `${queue.breakerOpenedAt ? "Open" : "Closed"}. ${describeBreaker({ breaker })}` : "None",
          Retries: describeRetry(retry),
          "Also kept": [queue.keepPayloads && "large payloads", queue.keepResponse && "answers"]
            .filter(Boolean)
            .join(", "),
          Timeout: queue.timeout,
          Lease: queue.lease,
          "Expires after": queue.expiresAfter,
          "Finished tasks are kept": queue.retention,
          "Dead tasks are kept": queue.deadRetention,
          "On failure": describeTarget(queue.onFailure),
          "On success": describeTarget(queue.onSuccess),
        }}
      />
    </section>
  );
}
