import { MASK } from "@belfry/shared/model";
import { expect, test } from "vitest";
import { excerptOf, secretsIn } from "./excerpt.ts";

test.each([
  ["Cannot POST /hooks/T0/the%20long%20secret", `Cannot POST ${MASK}`],
  ["no hooks named the long secret", `no hooks named ${MASK}`],
  ["the token a+b/c is wrong", `the token ${MASK} is wrong`],
])("an error page does not give a URL's secret away: %s", (page, shown) =>
  expect(excerptOf(page, secretsIn("https://example.com/hooks/T0/the%20long%20secret?token=a%2Bb%2Fc"))).toBe(shown),
);
