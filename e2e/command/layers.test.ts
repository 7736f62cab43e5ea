import { Linter } from "eslint";
import ts from "typescript-eslint";
import { expect, test } from "vitest";
import config from "../../eslint.config.mjs";

const layers = [{ files: ["**/*.{ts,tsx}"], languageOptions: { parser: ts.parser } }, config.at(-1)];
const faultsOf = (filename, code) => new Linter().verify(code, layers, { filename }).map(({ message }) => message);

test.each([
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
])("%s may not import %s in any way", (file, module, cause) => {
  const code = `import type { A } from "${module}"; export * from "${module}"; void import("${module}");`;
  expect(faultsOf(file, code)).toEqual(Array(3).fill(expect.stringContaining(cause)));
});
