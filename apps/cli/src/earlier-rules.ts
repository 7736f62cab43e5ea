/** The rules that judged changes before this one, so that a change cannot pass by loosening them. */
import path from "node:path";
import { EMPTY_BASELINE, formatBaseline } from "@rolegraph/audit";
import { ignoreRulesFor, isInRepositoryOf, textsAtRevision } from "@rolegraph/inputs";
import type { IgnoreRule } from "@rolegraph/manifests";
import type { ParamsOf } from "@rolegraph/questions";
import { formatSource } from "@rolegraph/rbac";
import type { SideOptions } from "./diff-sources.ts";

export interface RuleOptions extends SideOptions {
  readonly policy?: readonly string[];
  readonly baseline?: string;
  readonly approved?: boolean;
}

type Earlier = Pick<ParamsOf<"gate">, "earlierPolicy" | "earlierBaseline" | "loosened">;

export interface EarlierRules extends Earlier {
  /** The rules of rolegraph.yaml by which each side is read. Absent where each finds its own. */
  readonly ignore?: { readonly before: readonly IgnoreRule[]; readonly after: readonly IgnoreRule[] };
}

/** An entry that only the change has closes nothing until a reviewer approves it. */
function compareConfigs({
  filename = [],
  to,
  since,
  approved,
}: RuleOptions): Pick<EarlierRules, "ignore" | "loosened"> {
  const other = to ?? (since === undefined ? undefined : filename);
  if (!other || filename.length === 0) return {};
  const [before, after] = [ignoreRulesFor(filename, since), ignoreRulesFor(other)];
  const keyIn = ([given = "."]: readonly string[], { target, pattern }: IgnoreRule): string =>
    `${target}: ${target === "path" ? path.relative(given, pattern) : pattern}`;
  const [known, wanted] = [
    new Set(before.map((rule) => keyIn(filename, rule))),
    new Set(after.map((rule) => keyIn(other, rule))),
  ];
  const [kept, added] = [
    before.filter((rule) => wanted.has(keyIn(filename, rule))),
    after.filter((rule) => !known.has(keyIn(other, rule))),
  ];
  const both = approved ? added : [];
  return {
    ignore: { before: [...kept, ...both], after: [...after.filter((rule) => !added.includes(rule)), ...both] },
    loosened: added.map((rule) => `${formatSource(rule.source)} newly ignores the ${keyIn(["."], rule)}.`),
  };
}

export function earlierRulesOf(options: RuleOptions): EarlierRules {
  const { since, filename: [first = "."] = [], policy, baseline } = options;
  if (since === undefined) return compareConfigs(options);
  const then = (file: string): string | undefined =>
    file === "-" ? undefined : textsAtRevision(since, first, [file])[0];
  // A file outside the repository is no part of the change.
  const isTracked = (file: string | undefined): file is string => file !== undefined && isInRepositoryOf(first, file);
  const earlierPolicy = policy?.map((file) => then(file) ?? "");
  return {
    ...compareConfigs(options),
    earlierPolicy: earlierPolicy?.some(Boolean) ? earlierPolicy : undefined,
    earlierBaseline: isTracked(baseline) ? (then(baseline) ?? formatBaseline(EMPTY_BASELINE)) : undefined,
  };
}
