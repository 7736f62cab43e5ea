/** The rules that judged changes before this one, so that a change cannot pass by loosening them. */
import { existsSync } from "node:fs";
import path from "node:path";
import { EMPTY_BASELINE, formatBaseline } from "@rolegraph/audit";
import { configFor, isInRepositoryOf, textsAtRevision } from "@rolegraph/inputs";
import { canonicalJson, CONFIG_FILE, type ContextRule, type IgnoreRule } from "@rolegraph/manifests";
import type { ParamsOf } from "@rolegraph/questions";
import { formatSource, joinWords } from "@rolegraph/rbac";
import type { SideConfigs, SideOptions } from "./diff-sources.ts";

export interface RuleOptions extends SideOptions {
  readonly policy?: readonly string[];
  readonly baseline?: string;
  readonly approved?: boolean;
}

type Earlier = Pick<ParamsOf<"gate">, "earlierPolicy" | "earlierBaseline" | "loosened">;

export interface EarlierRules extends Earlier {
  /** Absent where each side finds its own. */
  readonly configs?: SideConfigs;
}

/** To take a path from a cluster, or to name clusters at all, can part a role from its binding. */
function loosenedContexts(
  before: readonly ContextRule[],
  after: readonly ContextRule[],
  [from = "."]: readonly string[],
  [to = "."]: readonly string[],
): string[] {
  const [first] = after;
  if (before.length === 0)
    return first ? [`${formatSource(first.source)} newly says which files go to which cluster.`] : [];
  return before.flatMap(({ name, paths }) => {
    const now = after.find((each) => each.name === name);
    const kept = now?.paths.map((each) => path.relative(to, each));
    // A path that the change deletes takes nothing with it.
    const dropped = paths
      .map((each) => path.relative(from, each))
      .filter((each) => !kept?.includes(each) && (/[*?[{]/.test(each) || existsSync(path.join(to, each))));
    return first && dropped.length > 0
      ? `${formatSource((now ?? first).source)} no longer gives ${joinWords(dropped, 3)} to the context ${name}.`
      : [];
  });
}

/** An entry that only the change has closes nothing until a reviewer approves it. */
function compareConfigs({
  filename = [],
  to,
  since,
  approved,
}: RuleOptions): Pick<EarlierRules, "configs" | "loosened"> {
  const other = to ?? (since === undefined ? undefined : filename);
  if (!other || filename.length === 0) return {};
  const [
    { ignore: before, contexts: then, operators: described },
    { ignore: after, contexts: now, operators: redescribed },
  ] = [configFor(filename, since), configFor(other)];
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
  // To describe an operator ends the doubt about it, so a new description is no safer than a dropped one.
  const isRedescribed = canonicalJson(described) !== canonicalJson(redescribed);
  const operators = approved ? redescribed : described;
  // Where only one side names contexts, both are read by them.
  const moved = (
    rules: readonly ContextRule[],
    [from = "."]: readonly string[],
    [into = "."]: readonly string[],
  ): ContextRule[] =>
    rules.map((rule) => ({ ...rule, paths: rule.paths.map((each) => path.resolve(into, path.relative(from, each))) }));
  return {
    configs: {
      before: { operators, ignore: [...kept, ...both], contexts: then.length > 0 ? then : moved(now, other, filename) },
      after: {
        operators,
        ignore: [...after.filter((rule) => !added.includes(rule)), ...both],
        contexts: now.length > 0 ? now : moved(then, filename, other),
      },
    },
    loosened: [
      ...added.map((rule) => `${formatSource(rule.source)} newly ignores the ${keyIn(["."], rule)}.`),
      ...(isRedescribed ? [`${CONFIG_FILE} describes other operators than before.`] : []),
      ...loosenedContexts(then, now, filename, other),
    ],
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
