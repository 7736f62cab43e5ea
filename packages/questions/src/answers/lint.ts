import { effectOfFix, type Finding, isDefaultObject, lint as findingsOf, LINT_RULES } from "@rolegraph/audit";
import { formatRef, type Gap, nearMissesOf, type Policy } from "@rolegraph/rbac";
import { countsOf } from "../audit-results.ts";
import { checkNames, findRole } from "../lookup.ts";
import { pageOf } from "../page.ts";
import {
  failOnParam,
  filtering,
  flag,
  NAMESPACE_PATTERNS,
  optional,
  repeated,
  severityParam,
} from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { type Call, question, RBAC_LISTS } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { affectsRules } from "../unread.ts";
import { GATE_VERDICTS, verdictOnSeverities } from "../verdict.ts";

/** The effect of a fix costs a comparison of two policies. This many objects are compared for one answer. */
const COMPARED_OBJECTS = 30_000;

/** A test for findings on a role, or on any role in its graph. */
function around(policy: Policy, params: { role: string; namespace?: string }): (finding: Finding) => boolean {
  const role = findRole(policy, params);
  const upstream = [...policy.graph.upstreamOf(role).keys()];
  const names = new Set([...upstream, ...nearMissesOf(policy, role).map((miss) => miss.role)].map(({ name }) => name));
  return ({ object }) => object.kind === role.kind && object.namespace === role.namespace && names.has(object.name);
}

/** A finding on one of the namespace's objects, or on a ClusterRoleBinding that names one of its accounts. */
function concerns(policy: Policy, { object }: Finding, isPicked: (namespace: string | undefined) => boolean): boolean {
  // Text that could not be read may hold an object of any namespace.
  if (object.kind === "File") return true;
  return (
    isPicked(object.namespace) ||
    (object.kind === "ClusterRoleBinding" &&
      policy.binding(object)?.subjects.some(({ namespace }) => isPicked(namespace)) === true)
  );
}

function affectsFindings(gap: Gap, { policy }: Call): boolean {
  return affectsRules(
    gap,
    policy.snapshot.roles.flatMap((role) => (role.selectors || isDefaultObject(policy, role) ? [] : role.rules)),
  );
}

export const lint = question({
  summary:
    "Mistakes that Kubernetes accepts without a word. `role` keeps those in one role's graph. Without it, `namespace` takes patterns.",
  params: { ignore: repeated, role: optional, namespace: optional, file: optional },
  refinements: { severity: severityParam, failOn: failOnParam, effects: flag, ...filtering },
  meanings: {
    effects: "Adds who gains and loses by each fix, for as many fixes as the size of the source allows.",
    file: "Keeps the findings in this file.",
    namespace: `With role: the Role's namespace. ${NAMESPACE_PATTERNS}`,
  },
  cost: "slow",
  dependsOn: {
    lists: [...RBAC_LISTS, "serviceaccounts", "workloads", "discovery"],
    isAffectedBy: affectsFindings,
    namespacePatterns: ({ role, namespace }: { role?: string; namespace?: string }) =>
      role === undefined ? namespace : undefined,
  },
  // `counts` is taken before `severity` narrows the findings.
  answer: (t) => t.object({ ...t.page(t.finding), counts: t.counts, verdict: t.optional(t.oneOf(GATE_VERDICTS)) }),
  handler({ policy }, { severity, failOn, ignore = [], role, namespace, file, q, effects, ...page }) {
    checkNames(ignore, LINT_RULES, "rule");
    const [matches, inGraph] = [matcher(q), role === undefined ? undefined : around(policy, { role, namespace })];
    const isPicked = role === undefined ? namespaceFilter(namespace) : undefined;
    const found = findingsOf(policy).filter(
      (each) =>
        (!isPicked || concerns(policy, each, isPicked)) &&
        !ignore.includes(each.rule) &&
        (inGraph?.(each) ?? true) &&
        (file === undefined || each.file === file) &&
        (!q || matches(`${each.rule} ${formatRef(each.object)} ${each.message}`)),
    );
    const shown = severity ? found.filter((each) => each.severity === severity) : found;
    let tries = effects
      ? Math.floor(COMPARED_OBJECTS / (policy.snapshot.roles.length + policy.snapshot.bindings.length + 1))
      : 0;
    return {
      ...pageOf(shown, page, (each) =>
        each.fix && tries-- > 0 ? { ...each, effect: effectOfFix(policy, each.fix) } : each,
      ),
      counts: countsOf(found),
      verdict: verdictOnSeverities(
        found.map((each) => each.severity),
        failOn,
      ),
    };
  },
});
