import type { Key, NewKey } from "@belfry/client";
import type { JSX } from "preact";
import { Dialog } from "../forms/dialog.tsx";
import type { Field, Filled } from "../forms/field.ts";
import { Badge, Heading, Time } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { useSession } from "../session.ts";
import { Button, useStage } from "../stage.tsx";

const FIELDS: Field[] = [
  { name: "name", label: "Name", isRequired: true, hint: "The audit trail shows it." },
  {
    name: "queues",
    label: "Queues",
    kind: "list",
    isRequired: true,
    example: "billing-*, orders",
    hint: "* covers all.",
  },
  {
    name: "access",
    label: "Access",
    choices: [
      ["read", "Read"],
      ["write", "Write: also change tasks and schedules"],
      ["manage", "Manage: also change the queues"],
    ],
  },
];

function KeyForm(): JSX.Element {
  const [{ belfry }, { open }] = [useSession(), useStage()];
  async function submit({ values }: Filled): Promise<void> {
    const { name, secret, warning } = await belfry.createKey(values as unknown as NewKey);
    open(
      <Dialog title={`The key “${name}”`}>
        <p>Copy it now. It is shown only this once.</p>
        <pre>{secret}</pre>
        {warning && <p class="notice warn">{warning}</p>}
      </Dialog>,
    );
  }
  return (
    <Dialog
      title="New key"
      confirm="Create"
      sections={[{ fields: FIELDS }]}
      initial={{ access: "read" }}
      submit={submit}
    />
  );
}

export function Keys(): JSX.Element {
  const { belfry, may } = useSession();
  const page = usePage((reader) => reader.listKeys());
  const revoking = ({ id, name }: Key): JSX.Element => (
    <Dialog
      title={`Revoke “${name}”?`}
      confirm="Revoke the key"
      isDangerous
      submit={() => belfry.revokeKey(id).then(() => "The key is revoked.")}
    >
      <p>Whatever uses it is refused within seconds. This cannot be undone.</p>
    </Dialog>
  );
  return (
    <>
      <Heading title="Keys">
        {may("admin") && (
          <Button class="primary" opens={() => <KeyForm />}>
            New key
          </Button>
        )}
      </Heading>
      <section>
        <PagedTable
          page={page}
          keyOf={({ id }) => id}
          empty="There are none. Give each service and person a key of its own."
          columns={{
            Name: ({ name }) => name,
            Access: ({ access }) => <Badge is={access} />,
            Queues: ({ queues }) => queues.join(", "),
            Created: ({ createdAt }) => <Time at={createdAt} />,
            Action: (key) => (
              <Button about={key.name} opens={() => revoking(key)}>
                Revoke…
              </Button>
            ),
          }}
        />
      </section>
    </>
  );
}
