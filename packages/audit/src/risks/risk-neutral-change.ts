import { allowsSomeName, diffRoles, type Policy, type PolicyRule, type Role } from "@rolegraph/rbac";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import type { RiskRule } from "./risk-rule.ts";

/** Whether the rule allows nothing that a risk rule asks about. */
export function isRiskNeutral(rule: PolicyRule): boolean {
  return isNeutralTo(CAPABILITY_RULES, rule);
}

function isNeutralTo(riskRules: readonly RiskRule[], rule: PolicyRule): boolean {
  return (
    !rule.nonResourceURLs &&
    !rule.verbs.some((verb) => verb.startsWith("impersonate")) &&
    ![rule.apiGroups, rule.resources, rule.verbs].flat().includes("*") &&
    !riskRules.some(({ permissions }) => permissions.some((request) => allowsSomeName(rule, request)))
  );
}

/**
 * True only if the two policies must have the same risks and paths: they differ by new, unbound ClusterRoles that allow
 * nothing that a risk rule asks about. That is the commonest change, and it spares two audits of the whole cluster.
 */
export function hasSameRisks(before: Policy, after: Policy, riskRules = CAPABILITY_RULES): boolean {
  const watched = riskRules.flatMap(({ permissions }) => permissions);
  const isNeutral = (rule: PolicyRule): boolean => isNeutralTo(riskRules, rule);
  const [old, next] = [before.snapshot, after.snapshot];
  if (JSON.stringify([old.groups, old.memberLists]) !== JSON.stringify([next.groups, next.memberLists])) return false;
  const lists = ["bindings", "serviceAccounts", "namespaces", "workloads"] as const;
  if (
    !lists.every(
      (list) => old[list].length === next[list].length && old[list].every((each, index) => each === next[list][index]),
    )
  )
    return false;
  const isKept = (role: Role): boolean => {
    const namesake = after.role(role.name, role.namespace);
    return namesake === role || (role.selectors !== undefined && namesake?.selectors === role.selectors);
  };
  const added = next.roles.filter(({ name, namespace }) => !before.role(name, namespace));
  const names = new Set(added.map(({ name }) => name));
  return (
    old.roles.every(isKept) &&
    watched.every(({ group }) => before.catalog.inGroup(group).length === after.catalog.inGroup(group).length) &&
    added.every((role) => role.kind === "ClusterRole" && !role.selectors && role.rules.every(isNeutral)) &&
    !next.bindings.some(({ roleRef }) => names.has(roleRef.name)) &&
    !next.roles.some(({ rules }) =>
      rules.some(({ resourceNames }) => resourceNames?.some((name) => names.has(name))),
    ) &&
    // A first feeder wipes out an aggregate's own rules.
    diffRoles(before, after).every(({ gained, lost }) => lost.length === 0 && gained.every(isNeutral))
  );
}
