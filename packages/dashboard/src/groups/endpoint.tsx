import type { Group, TestResult } from "@belfry/client";
import type { JSX } from "preact";
import { link, taskLink } from "../address.ts";
import { duration } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import { Facts, Time } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { SigningSecrets } from "../parts/secrets.tsx";
import { describeHeaders, describeTarget } from "../queues/describe.ts";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { taskColumns } from "../tasks/columns.tsx";

function Tested({ succeeded, status, error, response, durationMs }: TestResult): JSX.Element {
  return (
    <Dialog title={succeeded ? "The test arrived" : "The test failed"}>
      <Facts
        of={{
          Outcome: error ?? `HTTP ${status}`,
          Took: duration(durationMs),
          "Its answer": response && <code>{response}</code>,
        }}
      />
    </Dialog>
  );
}

export function Endpoint({ queue, of }: { queue: string; of: Group }): JSX.Element {
  const { belfry, may } = useSession();
  const [{ groups }, { group, target, failingSince, nextProbeAt }] = [belfry.queue(queue), of];
  return (
    <section>
      <div class="heading">
        <h2>Endpoint</h2>
        {may("manage") && (
          <div class="actions">
            <Button opens={async () => <Tested {...(await groups.test(group))} />}>Send a test</Button>
            <SigningSecrets
              of={{
                signingSecrets: () => groups.signingSecrets(group),
                rotateSigningSecret: (wish) => groups.rotateSigningSecret(group, wish),
              }}
            />
          </div>
        )}
      </div>
      <Facts
        of={{
          Target: describeTarget(target),
          Headers: describeHeaders(target),
          "Failing since": failingSince && <Time at={failingSince} />,
          "Next probe": nextProbeAt && <Time at={nextProbeAt} />,
        }}
      />
    </section>
  );
}

export function Log({ queue, group }: { queue: string; group: string }): JSX.Element {
  const page = usePage((belfry) => belfry.queue(queue).tasks.list({ group, order: "newest" }), "logCursor");
  return (
    <section>
      <div class="heading">
        <h2>Log</h2>
        <div class="actions">
          <a href={link(["queues", queue, "dead"], { group })}>Redrive what died</a>
          <a href={link(["queues", queue, "tasks"], { group, state: "succeeded" })}>Replay what arrived</a>
        </div>
      </div>
      <PagedTable page={page} columns={taskColumns} keyOf={taskLink} empty="No finished task is stored." />
    </section>
  );
}
