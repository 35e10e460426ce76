import type { Rotation as Wish } from "@belfry/client";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Dialog } from "../forms/dialog.tsx";
import type { Field, Filled } from "../forms/field.ts";
import { Button, useStage } from "../stage.tsx";

const OVERLAP: Field = { name: "overlap", label: "Keep the old ones for", example: "24h", isRequired: true };

/** A page that came over plain HTTP has no clipboard, so there it selects the text. */
export function Secret({ text }: { text: string }): JSX.Element {
  const [shown, [said, say]] = [useRef<HTMLPreElement>(null), useState("")];
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      say("Copied.");
    } catch {
      getSelection()?.selectAllChildren(shown.current as HTMLElement);
      say("Selected. Copy it with your keyboard.");
    }
  }
  return (
    <div class="secret">
      <pre ref={shown}>{text}</pre>
      <button type="button" onClick={copy}>
        Copy
      </button>
      <span class="muted" role="status">
        {said}
      </span>
    </div>
  );
}

/** A queue or an endpoint. */
interface Signer {
  signingSecrets(): Promise<string[]>;
  rotateSigningSecret(wish: Wish): Promise<string[]>;
}

function Rotation({ of }: { of: Signer }): JSX.Element {
  const { open } = useStage();
  const rotate = async ({ values }: Filled): Promise<void> =>
    open(<Secrets of={of} secrets={await of.rotateSigningSecret(values)} />);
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

function Secrets({ of, secrets }: { of: Signer; secrets: string[] }): JSX.Element {
  return (
    <Dialog title="Signing secrets">
      <p>Receivers verify deliveries with any of these. The newest is first.</p>
      {secrets.map((text) => (
        <Secret key={text} text={text} />
      ))}
      <div>
        <Button opens={() => <Rotation of={of} />}>Rotate…</Button>
      </div>
    </Dialog>
  );
}

export const SigningSecrets = ({ of }: { of: Signer }): JSX.Element => (
  <Button opens={async () => <Secrets of={of} secrets={await of.signingSecrets()} />}>Signing secrets…</Button>
);
