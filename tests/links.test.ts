import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { PAGES, read } from "@belfry/tests/manual";
import { ROOT } from "@belfry/tests/processes";
import { expect, test } from "vitest";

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

test("every link of the manual leads to a file and a heading, and its first page leads to every other", () => {
  const isBroken = ({ to, anchor }) => !existsSync(join(ROOT, to)) || (anchor && !anchorsOf(to).includes(anchor));
  expect(["README.md", "CHANGELOG.md", "examples/README.md", ...PAGES].flatMap(linksOf).filter(isBroken)).toEqual([]);
  expect(["README.md", "docs/README.md"].flatMap(linksOf).map(({ to }) => to)).toEqual(expect.arrayContaining(PAGES));
});

test("every page that a message or a comment names exists", () => {
  const found = execFileSync("git", ["grep", "-oE", "docs/[A-Za-z/-]+\\.md", "--", ".", ":!tests"], { cwd: ROOT });
  const mentions = found.toString().trim().split("\n");
  expect(mentions.filter((line) => !PAGES.includes(line.split(":")[1]))).toEqual([]);
});
