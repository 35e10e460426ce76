import type { CountedQueue } from "@belfry/client";
import type { JSX } from "preact";
import { go, link } from "../address.ts";
import { counted } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Field, Filled } from "../forms/field.ts";
import { ensureNamed, TYPE_THE_NAME } from "../forms/type-the-name.ts";
import { describeTarget, Facts } from "../parts/marks.tsx";
import { useSession } from "../session.ts";
import { Button, useStage } from "../stage.tsx";
import { describeDelivery, describeLimits } from "./describe.ts";
import { EditQueue } from "./settings-form.tsx";

const OVERLAP: Field = { name: "overlap", label: "Keep the old ones for", example: "24h", isRequired: true };

function Rotation({ name }: { name: string }): JSX.Element {
  const [{ belfry }, { open }] = [useSession(), useStage()];
  const rotate = async ({ values }: Filled): Promise<void> =>
    open(<Secrets name={name} secrets={await belfry.queue(name).rotateSigningSecret(values)} />);
  return (
    <Dialog
      title="Make a new signing secret?"
      confirm="Rotate"
      isDangerous
      sections={[{ fields: [OVERLAP] }]}
      submit={rotate}
    >
      <p>A receiver that has not been given the new one by then refuses every delivery.</p>
    </Dialog>
  );
}

function Secrets({ name, secrets }: { name: string; secrets: string[] }): JSX.Element {
  return (
    <Dialog title="Signing secrets">
      <p>Receivers verify deliveries with any of these. The newest is first.</p>
      <pre>{secrets.join("\n")}</pre>
      <div>
        <Button opens={() => <Rotation name={name} />}>Rotate…</Button>
      </div>
    </Dialog>
  );
}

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
  const { name, retry, breaker, perGroup } = queue;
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
            <Button opens={async () => <Secrets name={name} secrets={await client.signingSecrets()} />}>
              Signing secrets…
            </Button>
            <Button opens={async () => <Deletion queue={await client.get()} />}>Delete queue…</Button>
          </div>
        )}
      </div>
      <Facts
        of={{
          Target: describeDelivery(queue),
          Limits: describeLimits(queue) || "None",
          "Each group": perGroup && describeLimits(perGroup),
          Breaker: breaker
            ? `${queue.breakerOpenedAt ? "Open" : "Closed"}. It opens after ${breaker.failures} failures in a row, and then probes every ${breaker.cooldown}.`
            : "None",
          Retries: retry?.delays
            ? `After ${retry.delays.join(", ") || "none"}`
            : `Up to ${retry?.maxAttempts} attempts, waiting from ${retry?.initialDelay} to ${retry?.maxDelay}`,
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
