import { expect, test } from "vitest";
import { coalesce } from "./coalesce.ts";

test("a batch that throws at once fails its own calls, and no other batch's", async () => {
  const double = coalesce({
    keyOf: (group) => group,
    maxItems: 10,
    run(group, items) {
      if (group === "broken") throw new Error("thrown at once");
      return Promise.resolve(items.map((item) => 2 * item));
    },
  });
  const settled = await Promise.allSettled([double("broken", 1), double("sound", 2), double("broken", 3)]);
  expect(settled.map(({ value, reason }) => value ?? reason.message)).toEqual(["thrown at once", 4, "thrown at once"]);
});
