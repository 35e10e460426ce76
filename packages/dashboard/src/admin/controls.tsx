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
