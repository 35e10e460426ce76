import type { When } from "@belfry/client";
import type { JSX } from "preact";
import { nowMs, viewerZone } from "../clock.ts";
import { relative } from "../format.ts";
import { type Field, FieldError, type Texts, type Values } from "../forms/field.ts";

export const TIME_FIELDS: Field[] = [
  { name: "delay", label: "After a delay", example: "30m" },
  { name: "runAt", label: "Or at, in your time zone", kind: "time" },
];

export function whenOf({ delay, runAt }: Values): When {
  if (delay && runAt) throw new FieldError("delay", "cannot be given together with a time. Clear one of the two");
  return { delay, runAt, timezone: runAt && viewerZone() } as When;
}

export function warnOfPast({ runAt = "" }: Texts): JSX.Element | false {
  return (
    Date.parse(runAt) < nowMs() && (
      <p class="notice warn">
        That time is in the past: {relative(runAt)}. The task will run at once, or expire if that is too late for it.
      </p>
    )
  );
}
