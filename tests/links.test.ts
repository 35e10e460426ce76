import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "@belfry/tests/processes";
import { expect, test } from "vitest";

const PAGES = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const read = (file) => readFileSync(join(ROOT, file), "utf8");

const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (file) =>
  [...read(file).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    from: file,
    to: path ? relative(ROOT, join(ROOT, dirname(file), path)) : file,
    anchor,
  }));

test("every link of the manual leads to a file and a heading, and the README leads to every page", () => {
  const isBroken = ({ to, anchor }) => !existsSync(join(ROOT, to)) || (anchor && !anchorsOf(to).includes(anchor));
  expect(["README.md", "CHANGELOG.md", "examples/README.md", ...PAGES].flatMap(linksOf).filter(isBroken)).toEqual([]);
  expect(linksOf("README.md").map(({ to }) => to)).toEqual(expect.arrayContaining(PAGES));
});
