import type { JSX } from "preact";
import { Dialog } from "../forms/dialog.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";

export function PauseEverything({ isPaused }: { isPaused: boolean }): JSX.Element | null {
  const { belfry, may } = useSession();
  if (!may("admin")) return null;
  const confirm = isPaused ? "Resume everything" : "Pause everything";
  const submit = (): Promise<string> =>
    isPaused ? belfry.resume().then(() => "Everything is resumed.") : belfry.pause().then(() => "Nothing starts now.");
  const dialog = (
    <Dialog title={`${confirm}?`} {...{ confirm, submit }} isDangerous={!isPaused}>
      <p>
        {isPaused
          ? "Whatever came due meanwhile starts at once. A queue's own pause stays."
          : "No attempt starts in any queue. Tasks are still accepted, and attempts in progress finish."}
      </p>
    </Dialog>
  );
  return <Button opens={() => dialog}>{confirm}…</Button>;
}

export function PendingUpgrade(): JSX.Element {
  const { belfry } = useSession();
  const submit = async (): Promise<string> => `The store has format ${(await belfry.upgrade()).format}.`;
  const dialog = (
    <Dialog title="Upgrade the store?" confirm="Upgrade" isDangerous submit={submit}>
      <p>Afterwards release 0.1.0 cannot use it. Only a backup undoes that, so take one first.</p>
    </Dialog>
  );
  return (
    <p class="notice warn">
      An upgrade of the store is pending. Groups, pull queues and the pause of everything need it. First replace every
      process of release 0.1.0. <Button opens={() => dialog}>Upgrade…</Button>
    </p>
  );
}
