import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { scratchRepository } from "../support/repository.ts";

const CASES = [
  ["packages/rbac/src/a.ts", "zod", "no dependencies"],
  ["packages/audit/src/a.ts", "@rolegraph/sources", "audit may not import sources"],
  ["packages/questions/src/a.ts", "@rolegraph/links", "questions may not import links"],
  ["packages/questions/src/a.ts", "../../reports/src/tables.ts", "by its name"],
  ["packages/reports/src/a.ts", "fs", "needs Node"],
  ["packages/runtime/src/a.ts", "@kubernetes/client-node", "Only the cluster package"],
  ["apps/server/src/a.ts", "@rolegraph/cli", "server may not import cli"],
  ["apps/web/src/data/a.ts", "@rolegraph/runtime", "needs Node"],
  ["apps/web/src/features/roles/a.tsx", "../../app/screens.ts", "features/ may not import app/"],
  ["apps/web/src/features/roles/a.tsx", "../subjects/matrix.tsx", "never imports another feature"],
  ["apps/web/src/components/editor/a.tsx", "../../features/roles/a.tsx", "components/ may not import features/"],
  ["apps/web/src/ui/a.tsx", "../data/source.ts", "ui/ may not import data/"],
  ["apps/web/src/data/a.ts", "../ui/link.tsx", "data/ may not import ui/"],
  ["apps/web/src/routing/a.ts", "../data/source.ts", "routing/ may not import data/"],
].map(([file, module, cause], index) => [file.replace("/a.", `/a${index}.`), module, cause]);

const { cwd } = scratchRepository(
  Object.fromEntries(
    CASES.map(([file, module]) => [
      file,
      `import type { A } from "${module}"; export * from "${module}"; void import("${module}");`,
    ]),
  ),
);
for (const file of [".oxlintrc.json", "scripts/lint-layers.mjs"]) cpSync(path.join(ROOT, file), path.join(cwd, file));
const { diagnostics } = JSON.parse(
  spawnSync(path.join(ROOT, "node_modules/.bin/oxlint"), ["--format", "json"], { cwd, encoding: "utf8" }).stdout,
);

test.each(CASES)("%s may not import %s in any way", (file, _, cause) => {
  const faults = diagnostics.filter(({ filename, code }) => filename === file && code === "rolegraph(layers)");
  expect(faults.map(({ message }) => message)).toEqual(Array(3).fill(expect.stringContaining(cause)));
});
