import { lint as findingsOf, LINT_RULES, type Finding } from "@rolegraph/audit";
import { formatRef, nearMissesOf, type Gap, type Policy } from "@rolegraph/rbac";
import { countsOf } from "../params/audit.ts";
import { filtering, matcher, optional, pageOf, repeated, severityParam } from "../params/common.ts";
import { checkNames, findRole } from "../params/lookup.ts";
import { question, RBAC_LISTS, type Call } from "../question.ts";
import { affectsRules } from "../unread.ts";

/** A test for findings on a role, or on any role in its graph. */
function around(policy: Policy, params: { role: string; namespace?: string }): (finding: Finding) => boolean {
  const role = findRole(policy, params);
  const upstream = [...policy.graph.upstreamOf(role).keys()];
  const names = new Set([...upstream, ...nearMissesOf(policy, role).map((miss) => miss.role)].map(({ name }) => name));
  return ({ object }) => object.kind === role.kind && object.namespace === role.namespace && names.has(object.name);
}

function affectsFindings(gap: Gap, { policy }: Call): boolean {
  return affectsRules(
    gap,
    policy.snapshot.roles.flatMap(({ builtIn, selectors, rules }) => (builtIn || selectors ? [] : rules)),
  );
}

export const lint = question({
  summary: "Mistakes that Kubernetes accepts without a word. `role` keeps those in one role's graph.",
  params: { ignore: repeated, role: optional, namespace: optional, file: optional },
  refinements: { severity: severityParam, ...filtering },
  cost: "slow",
  dependsOn: { lists: [...RBAC_LISTS, "serviceaccounts", "workloads", "discovery"], isAffectedBy: affectsFindings },
  // `counts` is taken before `severity` narrows the findings.
  answer: (t) => t.object({ ...t.page(t.finding), counts: t.counts }),
  handler({ policy }, { severity, ignore = [], role, namespace, file, q, ...page }) {
    checkNames(ignore, LINT_RULES, "rule");
    const [matches, inGraph] = [matcher(q), role === undefined ? undefined : around(policy, { role, namespace })];
    const found = findingsOf(policy).filter(
      (each) =>
        !ignore.includes(each.rule) &&
        (inGraph?.(each) ?? true) &&
        (file === undefined || each.file === file) &&
        (!q || matches(`${each.rule} ${formatRef(each.object)} ${each.message}`)),
    );
    const shown = severity ? found.filter((each) => each.severity === severity) : found;
    return { ...pageOf(shown, page), counts: countsOf(found) };
  },
});
