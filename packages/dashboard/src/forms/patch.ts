import { FieldError, type Filled, type Values, valueAt } from "./field.ts";

/** The fields of a target that say who gets its secrets. */
const PLACES = ["url", "topic", "oauth2.tokenUrl"];

/**
 * A PATCH with only what was changed, laid over the settings as they are now, so that a colleague's change stays.
 * `retry` merges by field, and the others are replaced whole.
 */
export function patchOf({ values, changed, over }: Filled, fresh: object): Values {
  const [patch, whole]: [Values, Values] = [{}, over(fresh)];
  // Belfry would take the other field as the wish, and drop the waits.
  const setsBackoff = [...changed].some(([path, value]) => /^retry\.(?!delays)/.test(path) && value !== undefined);
  if (setsBackoff && (values.retry as Values).delays)
    throw new FieldError(
      "retry.delays",
      "cannot go with the five fields above it. Clear it, or leave those as they were",
    );
  for (const [path, value] of changed) {
    const [setting = "", field = ""] = path.split(".");
    const hasMoved = (place: string): boolean => valueAt(whole, place) !== valueAt(values, place);
    if (whole[setting] && PLACES.some((place) => hasMoved(`${setting}.${place}`)))
      throw new FieldError(path, "belongs to a target that somebody has moved meanwhile. Open this form again");
    patch[setting] =
      setting === "retry" ? { ...(patch.retry as Values), [field]: value ?? null } : (whole[setting] ?? null);
  }
  return patch;
}
