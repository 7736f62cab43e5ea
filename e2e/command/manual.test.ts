/** The examples of --help, and the manual's links. scripts/generate-docs.ts keeps the manual's own examples true. */
import { existsSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../apps/cli/src/commands/table.ts";
import { runLine } from "../../scripts/docs/shell.ts";
import { rolegraph, ROOT, SCRATCH, serve, spawnRolegraph } from "../support/command.ts";

test.each([...COMMANDS.keys()])("every example of %s --help runs on the demo, in an empty folder", async (name) => {
  const cwd = mkdtempSync(path.join(SCRATCH, "help"));
  const lines = (await rolegraph([name, "--help"])).stdout.match(/(?<=^ {2})rolegraph .*/gm);
  for (const line of lines) {
    const args = line.split(" ").slice(1);
    expect(args).toContain("--demo");
    if (name === "serve") await (await serve([...args, "--port", "0"].filter((arg) => arg !== "serve"))).stop();
    else {
      const { status, output } = await (name === "mcp" ? spawnRolegraph(args) : runLine(line, cwd));
      expect(status, `${line}\n${output}`).toBeLessThan(2);
    }
  }
});

const inFolder = (folder) =>
  readdirSync(path.join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? path.join(ROOT, folder, name) : []));
const proseOf = (file) => readFileSync(file, "utf8").replace(/```.*?```/gs, "");
const anchorsIn = (file) =>
  Array.from(proseOf(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file and a heading", () => {
  const broken = ["", "docs", "docs/reference"].flatMap(inFolder).flatMap((page) =>
    Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(([link, file, anchor]) => {
      const target = file ? path.resolve(path.dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor))
        ? []
        : `${path.relative(ROOT, page)}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
