// Whether a task or schedule fits its queue's settings.
import { badField, type Problem, refuseTimeout } from "@belfry/shared/input";
import { groupOf, type Queue, type Spec } from "@belfry/shared/model";

export interface Applicant {
  id: string;
  spec: Spec;
  /** With these it can only replace, so it brings no queue into being. */
  ifVersions?: string[];
}

export const MISSING_TARGET = badField(
  "target",
  'is required, because the queue has none; add {"target": {"url": "https://…"}} here or to the queue, or give the queue "pull": true',
);
export const MISSING_ENDPOINT = badField(
  "target",
  'is required, because neither its group nor the queue has one; add {"target": {"url": "https://…"}} to one of the three',
);

const NOT_PUSHED = "cannot be given in a pull queue, which delivers nothing; leave it out";
const TOPIC_IN_BUNDLES = badField("target.topic", "cannot be given in a queue that bundles; use another queue");
const PATH_NEEDS_URL = badField("path", "needs a URL to be appended to, and the queue's target is a topic");

/** Only its group's target will do. Whether there is one, the script that stores it finds out. */
export const needsEndpoint = (spec: Spec, { settings }: Pick<Queue, "settings">): boolean =>
  !(spec.target ?? settings.pull) && (!settings.target || (spec.path !== undefined && "topic" in settings.target));

/** `queue` is absent where it would be this one's first. */
export function refusalOf({ id, spec }: Applicant, queue?: Queue): Problem | undefined {
  const settings = queue?.settings ?? {};
  if (settings.pull)
    return spec.target || spec.path ? badField(spec.target ? "target" : "path", NOT_PUSHED) : undefined;
  if (settings.bundle && spec.target && "topic" in spec.target) return TOPIC_IN_BUNDLES;
  const lacksTarget = needsEndpoint(spec, { settings }) && (!queue || groupOf(id) === undefined);
  if (lacksTarget) return settings.target ? PATH_NEEDS_URL : MISSING_TARGET;
  return refuseTimeout(spec.timeout, false);
}
