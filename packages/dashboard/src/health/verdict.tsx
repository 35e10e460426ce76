import { type Belfry, ConnectionError, type Overview } from "@belfry/client";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { link } from "../address.ts";
import { setClock } from "../clock.ts";
import { duration } from "../format.ts";
import { whyUnread } from "../forms/errors.ts";
import { type Load, useLoad } from "../parts/load.tsx";
import { useSession } from "../session.ts";
import { allIsWell, type Finding, findingsOf } from "./findings.ts";

/** Together they bound how long a server that stops answering can look well. */
const PACE = { everyMs: 4000, timeoutMs: 6000 };
/** As after the machine has slept. */
const STALE_AFTER_MS = PACE.everyMs + PACE.timeoutMs + 1000;

async function readOverview(belfry: Belfry): Promise<Overview> {
  const [overview] = await Promise.all([belfry.overview(), belfry.clock().then(({ now }) => setClock(now))]);
  return overview;
}

export const useOverview = (): Load<Overview> => useLoad(readOverview, [], PACE);

function outage(error: Error): Finding {
  const remedy =
    error instanceof ConnectionError
      ? "Check that an api is running, and your connection to it."
      : "Run belfry doctor.";
  return { tone: "bad", headline: whyUnread(error), advice: `What this page shows may be out of date. ${remedy}` };
}

const CHECKING: Finding = { tone: "warn", headline: "Checking…", advice: "" };

export function FindingText({ headline, advice, href, role }: Finding & { role?: "alert" | "status" }): JSX.Element {
  const { may } = useSession();
  const mayFollow = href && (href !== link(["cluster"]) || may("admin"));
  return (
    <p>
      <strong key={role} role={role}>
        {mayFollow ? <a href={href}>{headline}</a> : headline}
      </strong>{" "}
      {advice}
    </p>
  );
}

/** One verdict on the whole installation, above every view. */
export function Verdict({ load: { value, error, atMs } }: { load: Load<Overview> }): JSX.Element {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(performance.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const ageMs = performance.now() - (atMs ?? 0);
  const known = !error && ageMs < STALE_AFTER_MS ? value : undefined;
  const [worst, ...others] = known ? findingsOf(known) : [];
  const verdict = error ? outage(error) : (worst ?? (known ? allIsWell(known) : CHECKING));
  return (
    <section class={`notice verdict ${verdict.tone}`} aria-label="Verdict">
      <FindingText {...verdict} role={verdict.tone === "bad" ? "alert" : "status"} />
      <p class="age">
        {others.length > 0 && <a href={link([])}>And {others.length} more.</a>}{" "}
        {value && `Checked ${ageMs < 1000 ? "just now" : `${duration(ageMs - (ageMs % 1000))} ago`}.`}
      </p>
    </section>
  );
}
