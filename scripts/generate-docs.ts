/** Writes the manual's pages that come from the code, and the output of its examples. It needs the built command. With --check it only fails if they are out of date. */
import { withOutputs } from "./docs/examples.ts";
import { questionsPage } from "./docs/questions.ts";
import { fence, table } from "./docs/markdown.ts";
import * as z from "zod/mini";
import { withFleet, withSource } from "../apps/cli/src/options.ts";
import { createProgram } from "../apps/cli/src/program.ts";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { CHECK_KINDS, LINT_RULES, policySchemas, RISK_RULES, TARGETS } from "@rolegraph/audit";
import { configJsonSchema, OPERATORS } from "@rolegraph/manifests";
import { Command, Help, type Option } from "commander";
import { format } from "oxfmt";
import formatting from "../.oxfmtrc.json" with { type: "json" };

/** Each page keeps its own text down to this line. */
const MARK = "<!-- The rest of this page is written by `npm run generate:docs`. -->";

const { commands } = await createProgram();

const PAGES: Readonly<Record<string, () => string[]>> = {
  "commands.md": () => {
    // Most commands take these, so they are listed once.
    const [source, fleet] = [withSource(new Command(), { fleet: false }).options, withFleet(new Command()).options];
    const shared = [...source, ...fleet];
    const flags = (options: readonly Option[]): string =>
      table(
        ["Flag", "Meaning"],
        options.map((option) => [`\`${option.flags}\``, new Help().optionDescription(option)]),
      );
    return [
      "## Source and proposed change",
      "Every command but `completion` and `history` takes these. `serve` and `record` are about the present, and take no `--at`.",
      flags(source),
      "## Fleet",
      "These ask [many clusters](../fleet.md).",
      flags(fleet),
      ...commands.flatMap((command) => {
        const own = command.options.filter(
          ({ long, description }) => !shared.some((each) => each.long === long && each.description === description),
        );
        return [
          `## ${command.name()}`,
          `\`rolegraph ${command.name()} ${command.usage()}\`: ${command.description()}.`,
          ...(own.length > 0 ? [flags(own)] : []),
        ];
      }),
    ];
  },
  "questions.md": questionsPage,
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
  "operators.md": () => [
    table(
      ["Operator", "To write", "Gives", "Flags that count"],
      OPERATORS.flatMap(({ name, flags = {}, steps }) =>
        steps.map(({ write, alsoWrite, gives }, index) => [
          index === 0 ? `\`${name}\`` : "",
          [write, ...(alsoWrite ? [alsoWrite] : [])]
            .map((names) => names.map((each) => each.replace(/\.[^/]*/, "")).join(" or "))
            .join(", with "),
          `\`${gives}\``,
          index === 0
            ? Object.keys(flags)
                .map((flag) => `\`${flag}\``)
                .join(", ")
            : "",
        ]),
      ),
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

/** `make` gets the file's present text. */
async function generate(name: string, make: (old: string) => string | Promise<string>): Promise<void> {
  const file = fileURLToPath(new URL(`../${name}`, import.meta.url));
  const old = readFileSync(file, "utf8");
  const { code: fresh } = await format(file, await make(old), { printWidth: formatting.printWidth });
  if (!process.argv.includes("--check")) writeFileSync(file, fresh);
  else if (fresh !== old) {
    console.error(`${name} is out of date. Run: npm run generate:docs`);
    process.exitCode = 1;
  }
}

for (const [name, paragraphs] of Object.entries(PAGES))
  await generate(`docs/reference/${name}`, (old) => [old.split(MARK)[0], MARK, ...paragraphs()].join("\n\n"));

const taskPages = readdirSync(new URL("../docs", import.meta.url)).filter((name) => name.endsWith(".md"));
for (const name of ["README.md", ...taskPages.map((each) => `docs/${each}`)]) await generate(name, withOutputs);

await generate("schemas/policy.schema.json", () => {
  const schema = z.toJSONSchema(policySchemas().file, {
    target: "draft-7",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema === policySchemas().check) jsonSchema.oneOf = CHECK_KINDS.map((kind) => ({ required: [kind] }));
    },
  });
  return JSON.stringify({ title: "Rolegraph policy file", ...schema });
});

await generate("schemas/config.schema.json", () => JSON.stringify({ title: "rolegraph.yaml", ...configJsonSchema() }));
