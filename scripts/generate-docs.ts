/** Writes the manual's pages that come from the code. With --check it only fails if they are out of date. */
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { LINT_RULES } from "@rolegraph/audit";
import { format, resolveConfig } from "prettier";

/** Each page keeps its own text down to this line. */
const MARK = "<!-- The rest of this page is written by `npm run generate:docs`. -->";

const fence = (language: string, text: string): string => `\`\`\`${language}\n${text}\`\`\``;

const PAGES: Readonly<Record<string, () => string[]>> = {
  "findings.md": () =>
    LINT_RULES.flatMap(({ name, finds, bad, good }) => [
      `### ${name}`,
      finds,
      "<details><summary>Example</summary>",
      "Reported:",
      fence("yaml", bad),
      "Right:",
      fence("yaml", good),
      "</details>",
    ]),
};

for (const [name, paragraphs] of Object.entries(PAGES)) {
  const file = fileURLToPath(new URL(`../docs/${name}`, import.meta.url));
  const old = readFileSync(file, "utf8");
  const options = { ...(await resolveConfig(file)), filepath: file };
  const fresh = await format([old.split(MARK)[0], MARK, ...paragraphs()].join("\n\n"), options);
  if (!process.argv.includes("--check")) writeFileSync(file, fresh);
  else if (fresh !== old) {
    console.error(`docs/${name} is out of date. Run: npm run generate:docs`);
    process.exitCode = 1;
  }
}
