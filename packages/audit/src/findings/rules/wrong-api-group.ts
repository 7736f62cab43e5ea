import {
  type Catalog,
  closest,
  describeGroups,
  formatResource,
  joinWords,
  ruleAllows,
  splitResource,
  unique,
} from "@rolegraph/rbac";
import { groupsServing, isForeign, isPartialWildcard, namesIdentities, serves } from "../../api-names.ts";
import { roleWith } from "../examples.ts";
import { type LintRule, type Report, respell, type WrittenRule, doubtfulRules } from "../rule.ts";

/** The group that `apps/v1`, `core`, `rbac` or a typo stands for. */
function groupMeant(catalog: Catalog, word: string): string | undefined {
  const bare = word.replace(/\/?\bv\d+((alpha|beta)\d+)?$/, "").toLowerCase();
  const groups = [...catalog.groups()];
  if (bare === "" || bare === "core") return "";
  return (
    groups.find((group) => group === bare) ??
    groups.find((group) => catalog.builtInGroups.has(group) && group.startsWith(`${bare}.`)) ??
    closest(bare, groups)
  );
}

function* misplaced(catalog: Catalog, written: WrittenRule, groups: readonly string[]): Generator<Report> {
  const { object, rule, source } = written;
  const { resources = [] } = rule;
  // Other signers than Kubernetes' own, such as cert-manager's, check `signers` under a group of their own.
  const isOwnSigner = (name: string): boolean =>
    name === "signers" && !groups.some((group) => catalog.builtInGroups.has(group));
  const strays = resources.filter(
    (name) =>
      !isOwnSigner(name) &&
      groupsServing(catalog, name).length > 0 &&
      !groups.some((group) => serves(catalog, group, name)),
  );
  const homeOf = (name: string): string => groupsServing(catalog, name)[0] ?? "";
  for (const home of unique(strays.map(homeOf))) {
    const names = strays.filter((name) => homeOf(name) === home);
    // Roles that must work on old clusters too name both the old group and the new.
    const givenAnyway = names.every((name) =>
      rule.verbs.every((verb) =>
        object.rules.some((other) =>
          ruleAllows(other, { verb, group: home, ...splitResource(name), name: rule.resourceNames?.[0] }),
        ),
      ),
    );
    // Other resources of a custom group may just not have been pasted.
    const certain = groups.every((group) => catalog.builtInGroups.has(group) || catalog.inGroup(group).length === 0);
    const [only = "", ...others] = groups;
    const hasOneRepair =
      others.length === 0 && resources.every((name) => serves(catalog, home, name) && !serves(catalog, only, name));
    yield {
      object,
      source,
      severity: certain && !givenAnyway ? "warning" : "note",
      message: `${joinWords(names, 4)} ${names.length > 1 ? "are" : "is"} in ${describeGroups([home])}, not in ${describeGroups(groups)}, so this rule does not give ${names.length > 1 ? "them" : "it"}.${givenAnyway ? " Another rule of the role does." : ""}`,
      fix: hasOneRepair && certain && !givenAnyway ? respell(written, "apiGroups", only, home) : undefined,
    };
  }
}

export const wrongApiGroup: LintRule = {
  name: "wrong-api-group",
  finds:
    'A resource that none of the rule\'s groups serves, such as `deployments` under `""`, `apps/v1` or `core`. The spare pairs of a rule with several groups are a note. A group of which nothing is known is not reported.',
  bad: roleWith('apiGroups: [""], resources: [deployments], verbs: [get]'),
  good: roleWith("apiGroups: [apps], resources: [deployments], verbs: [get]"),
  ignoresBindings: true,
  *check(policy) {
    const { catalog } = policy;
    for (const written of doubtfulRules(policy)) {
      const { object, rule, source } = written;
      const { apiGroups: groups = [], resources = [] } = rule;
      const isInOwnGroup = groups.length === 1 && resources.every((name) => catalog.find(groups[0] ?? "", name));
      if (
        isInOwnGroup ||
        namesIdentities(rule) ||
        groups.some((group) => group.includes("*") || isForeign(catalog, group))
      )
        continue;
      const reports = [...misplaced(catalog, written, groups)];
      yield* reports;
      if (reports.length > 0) continue;

      const unknown = groups.filter((group) => catalog.inGroup(group).length === 0 && group !== "extensions");
      for (const group of unknown) {
        const meant = groupMeant(catalog, group);
        yield {
          object,
          source,
          severity: meant === undefined || groups.includes(meant) ? "note" : "warning",
          message: `There is no API group "${group}", so that part of the rule gives nothing.${meant === undefined ? "" : ` Did you mean "${meant}"?`}`,
          fix: meant === undefined ? undefined : respell(written, "apiGroups", group, meant),
        };
      }
      const known = groups.filter((group) => catalog.inGroup(group).length > 0);
      const real =
        known.length > 1
          ? resources.filter((name) => !isPartialWildcard(name) && groupsServing(catalog, name).length > 0)
          : [];
      const spare = known.flatMap((group) =>
        real.filter((name) => !serves(catalog, group, name)).map((name) => formatResource(group, name)),
      );
      if (spare.length === 0) continue;
      const message = `Every group is paired with every resource, so this rule also names ${joinWords(spare, 2)}. Such pairs give nothing, yet whoever installs the role must hold them too.`;
      yield { object, source, severity: "note", message };
    }
  },
};
