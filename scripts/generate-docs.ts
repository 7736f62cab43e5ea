/** Writes the manual's pages that come from the code. With --check it only fails if they are out of date. */
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { LINT_RULES, RISK_RULES, TARGETS } from "@rolegraph/audit";
import { paramsSchemaOf, QUESTION_ENTRIES } from "@rolegraph/questions";
import { Command, Help, type Option } from "commander";
import { format, resolveConfig } from "prettier";
import { withSource } from "../apps/cli/src/options.ts";
import { createProgram } from "../apps/cli/src/program.ts";

/** Each page keeps its own text down to this line. */
const MARK = "<!-- The rest of this page is written by `npm run generate:docs`. -->";

const fence = (language: string, text: string): string => `\`\`\`${language}\n${text}\`\`\``;

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

const PAGES: Readonly<Record<string, () => string[]>> = {
  "commands.md": () => {
    const { commands } = createProgram();
    // Most commands take these, so they are listed once.
    const shared = withSource(new Command()).options;
    const flags = (options: readonly Option[]): string =>
      table(
        ["Flag", "Meaning"],
        options.map((option) => [`\`${option.flags}\``, new Help().optionDescription(option)]),
      );
    return [
      "## Source and proposed change",
      "Every command but `completion` takes these.",
      flags(shared),
      ...commands.flatMap((command) => {
        const own = command.options.filter(({ long }) => !shared.some((each) => each.long === long));
        return [
          `## ${command.name()}`,
          `\`rolegraph ${command.name()} ${command.usage()}\`: ${command.description()}.`,
          ...(own.length > 0 ? [flags(own)] : []),
        ];
      }),
    ];
  },
  "api.md": () => [
    table(
      ["Question", "Parameters", "Answer"],
      QUESTION_ENTRIES.map(([name, question]) => [
        `\`${name}\``,
        Object.keys(paramsSchemaOf(question).shape).join(", "),
        question.summary,
      ]),
    ),
  ],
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
