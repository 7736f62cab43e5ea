/** Files of values outside any chart, as envs/prod/values.yaml. Nothing says which chart they are for, so each may be for any. */
import {
  canonicalJson,
  dig,
  environmentsOf,
  type FoundGap,
  isRecord,
  type ManifestFile,
  valuesIn,
  withoutInertValues,
} from "@rolegraph/manifests";
import { groupBy, unique, UserError } from "@rolegraph/rbac";
import { commonFolderOf } from "./discover.ts";
import type { Build } from "./expanders/expander.ts";
import { relativePath } from "./tree.ts";

const NAMED_VALUES = /values/i;
/** Settings of git hosts and of other tools, such as .github/ and .golangci.yml. */
const HIDDEN = /(?:^|\/)\.[^./]/;
const OBJECT = /^["']?kind["']?\s*:|^ {0,4}\{?"apiVersion"/m;
const STAGE = /(?<![a-z])(?:(?:pre|non)?prod|stage|dev|test|qa|uat|sandbox)(?![a-z])/g;
/** What charts call their switches for RBAC, for those that are not at hand. */
const RBAC_KEY = /rbac(?!Proxy)|cluster_?(?:role|admin)|role_?binding/i;

/** Helm lets the last file win, so with those of staging and prod together, neither may be what staging gets. */
export function refuseMixedEnvironments(values: readonly string[]): void {
  const common = commonFolderOf(values);
  const named = values.flatMap((file) => {
    const names = environmentsOf(relativePath(common, file));
    return names.length > 0 ? { file, names: names.flatMap((name) => name.match(STAGE) ?? []) } : [];
  });
  const [first] = named.filter(({ names }) => names.length > 0);
  const other = named.find(({ names }) => names.length > 0 && !names.some((name) => first?.names.includes(name)));
  if (first && other)
    throw new UserError(
      `${first.file} and ${other.file} are values for different environments, and helm would let the later hide the earlier.`,
      "Run once for each environment. If one is laid over the other when you deploy, merge them into one file first.",
    );
}

export function mayHoldValues({ root = "", text }: ManifestFile): boolean {
  const isCandidate = NAMED_VALUES.test(root) || (/\.ya?ml$/i.test(root) && !HIDDEN.test(root));
  return isCandidate && !OBJECT.test(text);
}

function rbacPathsIn(value: unknown, above: readonly string[] = []): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) =>
    RBAC_KEY.test(key) ? [[...above, key]] : rbacPathsIn(each, [...above, key]),
  );
}

export function gapsOfLooseValues(files: readonly ManifestFile[], builds: readonly Build[]): FoundGap[] {
  const charts = files.length > 0 ? builds.flatMap((build) => build.decidingValues?.() ?? []) : [];
  const byFirstKey = groupBy(
    charts.flatMap(({ name, paths }) => paths.map((keys) => ({ name, keys }))),
    ({ keys }) => keys[0],
  );
  return files.flatMap(({ name: file, root = "", text }) =>
    (valuesIn(text) ?? []).filter(isRecord).flatMap((all): FoundGap | [] => {
      const values = withoutInertValues(all);
      const isSet = (keys: readonly string[]): boolean => dig(values, ...keys) !== undefined;
      const read = Object.keys(all).flatMap((key) => byFirstKey.get(key)?.filter(({ keys }) => isSet(keys)) ?? []);
      const paths = [
        ...read.map(({ keys }) => keys),
        ...(read.length > 0 || NAMED_VALUES.test(root) ? rbacPathsIn(values) : []),
      ];
      if (paths.length === 0) return [];
      const names = unique(read.map(({ name }) => name));
      const [chart] = names.length === 1 ? names : [];
      return {
        type: "unrendered-branch",
        root,
        source: { file, line: 1 },
        names: chart === undefined ? [] : [`chart:${chart}`],
        reason: `these values bear on access, and ${chart === undefined ? "no chart was" : `the chart ${chart} was not`} rendered with them`,
        hint: "Render the chart with this file as --values, or ignore its path in rolegraph.yaml.",
        content: unique(paths.map((keys) => canonicalJson([keys, dig(values, ...keys)])))
          .sort()
          .join("\n"),
      };
    }),
  );
}
