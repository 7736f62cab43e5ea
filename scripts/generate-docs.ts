/** Writes the manual's pages that come from the code. With --check it only fails if they are out of date. */
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { LINT_RULES, RISK_RULES, TARGETS } from "@rolegraph/audit";
import { format, resolveConfig } from "prettier";

/** Each page keeps its own text down to this line. */
const MARK = "<!-- The rest of this page is written by `npm run generate:docs`. -->";

const fence = (language: string, text: string): string => `\`\`\`${language}\n${text}\`\`\``;

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

const PAGES: Readonly<Record<string, () => string[]>> = {
  "risks.md": () => [
    table(
      ["Rule", "Result", "Cluster-wide", "CIS", "Why it matters"],
      RISK_RULES.map(({ name, title, severity, cis = "", why }) => [
        `\`${name}\``,
        title,
        severity,
        cis,
        why.replaceAll("*", "`*`"),
      ]),
    ),
    "## Targets",
    table(
      ["Target", "Meaning", "Severity"],
      Object.entries(TARGETS).map(([name, { title, severity }]) => [`\`${name}\``, title, severity]),
    ),
  ],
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
