/**
 * Writes the tables in packages/clouds/src/tables:
 * `npm run generate:clouds -- ACCESS_POLICY_REFERENCE.adoc DATE IAM_DATASET_CLONE`.
 */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import type { PolicyRule } from "@rolegraph/rbac";
import { azureRoleOf } from "../packages/clouds/src/azure-roles.ts";

const [page, pageDate, dataset] = process.argv.slice(2);
if (!page || !pageDate || !dataset)
  throw new Error("Give AWS's access-policy-reference.adoc, its date, and a clone of iann0036/iam-dataset.");

const git = (args: readonly string[], input?: string): string =>
  execFileSync("git", ["-C", dataset, ...args], { encoding: "utf8", maxBuffer: 2 ** 30, input });
const DATASET = `github.com/iann0036/iam-dataset (MIT), ${git(["log", "-1", "--format=commit %h of %cs"]).trim()}`;

function save(name: string, source: string, head: string, tables: Record<string, unknown>): void {
  const lines = Object.entries(tables).map(
    ([declaration, value]) => `export const ${declaration} = ${JSON.stringify(value)};\n`,
  );
  const text = `/** Written by \`npm run generate:clouds\` from ${source}. */\n${head}\n${lines.join("\n")}`;
  writeFileSync(new URL(`../packages/clouds/src/tables/${name}.ts`, import.meta.url), text);
}

function rulesOfTable(table: string): PolicyRule[] {
  const cells = table
    .split(/^\|/m)
    .slice(1)
    .map((cell) => cell.replaceAll("{asterisk}", "*").replace(/[`\\+\s]/g, ""));
  const width = cells.findIndex((cell) => cell.includes("verbs")) + 1;
  return Array.from({ length: cells.length / width - 1 }, (_, row) => {
    const [groups = "", ...rest] = cells.slice((row + 1) * width, (row + 2) * width);
    const [verbs = "", resources = "", urls = ""] = rest.reverse();
    return resources === ""
      ? { nonResourceURLs: urls.split(","), verbs: verbs.split(",") }
      : { apiGroups: groups.split(","), resources: resources.split(","), verbs: verbs.split(",") };
  });
}

const policies = readFileSync(page, "utf8")
  .split(/^== /m)
  .flatMap((section) => {
    const [name, table] = [/^Amazon\w+/.exec(section)?.[0], section.split("|===")[1]];
    return name && table ? [[name, rulesOfTable(table)] as const] : [];
  });
save(
  "eks",
  `"Review access policy permissions" in the Amazon EKS User Guide, as of ${pageDate}`,
  'import type { PolicyRule } from "@rolegraph/rbac";\n',
  {
    "EKS_POLICIES: Readonly<Record<string, readonly PolicyRule[]>>": Object.fromEntries(policies),
  },
);

const files = git(["ls-tree", "-r", "--name-only", "HEAD", "gcp/roles"]).trim().split("\n");
const roles = git(["cat-file", "--batch=%%"], files.map((file) => `HEAD:${file}\n`).join(""))
  .split(/^%+\n/m)
  .slice(1)
  .map((text) => JSON.parse(text) as { name: string; includedPermissions?: string[] })
  .map(({ name, includedPermissions = [] }) => ({
    id: name.replace("roles/", ""),
    own: includedPermissions.flatMap((each) => /^container\.(.*)/.exec(each)?.[1] ?? []),
  }));
const permissions = [...new Set(roles.flatMap(({ own }) => own))].sort();
const maskOf = (own: readonly string[]): string =>
  own.reduce((mask, each) => mask | (1n << BigInt(permissions.indexOf(each))), 0n).toString(16);
save("gke-permissions", DATASET, "\n/** Each without its prefix `container.`. */", {
  "GKE_PERMISSIONS: string": permissions.join(" "),
});
save(
  "gke",
  DATASET,
  "\n/** In hexadecimal, one bit for each of GKE_PERMISSIONS, the first lowest. The other roles have none of them. */",
  {
    "GKE_ROLES: Readonly<Record<string, string>>": Object.fromEntries(
      roles.flatMap(({ id, own }) => (own.length > 0 ? [[id, maskOf(own)]] : [])),
    ),
    "GKE_OTHER_ROLES: string": roles.flatMap(({ id, own }) => (own.length > 0 ? [] : id)).join(" "),
  },
);

const azure = (
  JSON.parse(git(["show", "HEAD:azure/built-in-roles-raw.json"])) as {
    name: string;
    roleName: string;
    permissions: unknown[];
  }[]
).map(({ name, roleName, permissions: own }) => [name.toLowerCase(), azureRoleOf(roleName, own)] as const);
const matters = ([, { parts, getsAdminCredential, getsUserCredential }]: (typeof azure)[number]): boolean =>
  parts.length > 0 || (getsAdminCredential ?? getsUserCredential) === true;
save(
  "aks",
  DATASET,
  'import type { AzureRole } from "../azure-roles.ts";\n\n/** By ID. Of the other built-in roles, which allow nothing in a cluster, only the start of the ID is kept. */',
  {
    "AKS_ROLES: Readonly<Record<string, AzureRole>>": Object.fromEntries(azure.filter(matters)),
    "AKS_OTHER_ROLES: string": azure.flatMap((each) => (matters(each) ? [] : each[0].slice(0, 13))).join(" "),
  },
);
