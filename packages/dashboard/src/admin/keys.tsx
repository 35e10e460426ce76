import type { Key, NewKey } from "@belfry/client";
import type { JSX } from "preact";
import { viewerZone } from "../clock.ts";
import { count } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import { type Field, FieldError, type Filled, type Values } from "../forms/field.ts";
import { Badge, Heading, Time } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { Secret } from "../parts/secrets.tsx";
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

const LIMITS: Field[] = [
  { name: "expiresAt", label: "Expires at, in your time zone", kind: "time" },
  { name: "quota.tasks", label: "Most unfinished tasks", kind: "number" },
  { name: "quota.queues", label: "Most queues", kind: "number" },
  { name: "quota.rate.limit", label: "Most requests and batch items", kind: "number", leads: true },
  { name: "quota.rate.per", label: "In a period of", usual: "1s" },
];

const describeQuota = ({ quota: { tasks, queues, rate } = {} }: Key): string =>
  [
    tasks !== undefined && `${count(tasks)} tasks`,
    queues !== undefined && `${count(queues)} queues`,
    rate && `${count(rate.limit)} per ${rate.per}`,
  ]
    .filter(Boolean)
    .join(", ");

function EditLimits({ of }: { of: Key }): JSX.Element {
  const { belfry } = useSession();
  /** The quota merges by field. */
  async function submit({ values, changed }: Filled): Promise<string> {
    const names = [...changed.keys()].flatMap((path) => path.split(".")[1] ?? []);
    const quota = Object.fromEntries(names.map((name) => [name, (values.quota as Values | undefined)?.[name] ?? null]));
    const expiresAt = changed.has("expiresAt") ? ((values.expiresAt as string | undefined) ?? null) : undefined;
    await belfry.updateKey(of.id, { quota, expiresAt, timezone: viewerZone() });
    return "The limits are saved.";
  }
  // Swedish writes a time as an input has it, but for the space.
  const initial = {
    ...of,
    expiresAt: of.expiresAt && new Date(of.expiresAt).toLocaleString("sv-SE").replace(" ", "T").slice(0, 16),
  };
  return (
    <Dialog title={`Limits of “${of.name}”`} confirm="Save" sections={[{ fields: LIMITS }]} {...{ initial, submit }} />
  );
}

function KeyForm(): JSX.Element {
  const [{ belfry }, { open }] = [useSession(), useStage()];
  async function submit({ values }: Filled): Promise<void> {
    for await (const { name } of belfry.listKeys())
      if (name.toLowerCase() === String(values.name).toLowerCase())
        throw new FieldError("name", "belongs to another key, and the audit trail could not tell the two apart");
    const { name, secret, warning } = await belfry.createKey({
      ...(values as unknown as NewKey),
      timezone: viewerZone(),
    });
    open(
      <Dialog title={`The key “${name}”`}>
        <p>Copy it now. It is shown only this once.</p>
        <Secret text={secret} />
        {warning && <p class="notice warn">{warning}</p>}
      </Dialog>,
    );
  }
  return (
    <Dialog
      title="New key"
      confirm="Create"
      sections={[{ fields: FIELDS }, { title: "Expiry and quota", fields: LIMITS }]}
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
            Quota: describeQuota,
            Created: ({ createdAt }) => <Time at={createdAt} />,
            Expires: ({ expiresAt }) => expiresAt && <Time at={expiresAt} />,
            "Last used": ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never"),
            Action: (key) => (
              <div class="actions">
                <Button about={key.name} opens={() => <EditLimits of={key} />}>
                  Limits…
                </Button>
                <Button about={key.name} opens={() => revoking(key)}>
                  Revoke…
                </Button>
              </div>
            ),
          }}
        />
      </section>
    </>
  );
}
