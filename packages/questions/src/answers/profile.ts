import {
  accessInWords,
  ADMIN,
  allPaths,
  isBroad,
  isDefaultBinding,
  ownRisks,
  RISK_RULES,
  runChecks,
  summaryOfCheck,
  withoutDefaultPaths,
} from "@rolegraph/audit";
import {
  allBindingsFor,
  compareSeverities,
  compareText,
  type Gap,
  groupBy,
  type Identity,
  isSuperuser,
  plainRulesOf,
  Policy,
  RBAC_GROUP,
  ruleKey,
  shortHash,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { inputGaps } from "@rolegraph/sources";
import { pathsTo } from "../audit-results.ts";
import { policyFilesOf } from "../params/checks.ts";
import { identityParams, optional, optionalIdentity, repeated } from "../params/common.ts";
import { AUDIT_LISTS, type Call, question } from "../question.ts";

const NAMESPACES_NAMED = 20;

/** How many subjects have each kind of risk, the worst kinds first. */
function risksOf(policy: Policy) {
  const kinds = [...groupBy(ownRisks(policy), ({ rule }) => rule)].map(([{ name, title }, same]) => ({
    rule: name,
    title,
    severity: same
      .map(({ severity }) => severity)
      .reduce((worst, each) => (compareSeverities(each, worst) < 0 ? each : worst)),
    subjects: new Set(same.map(({ subject }) => subject)).size,
  }));
  const order = ({ rule }: { rule: string }): number => RISK_RULES.findIndex(({ name }) => name === rule);
  return kinds.sort((a, b) => compareSeverities(a.severity, b.severity) || order(a) - order(b));
}

/** What the identity is bound to beyond what Kubernetes gives everyone, one entry for each role and reach. */
function rolesOf(policy: Policy, identity: Identity) {
  const held = allBindingsFor(policy, identity).filter(
    (each) => !isBroad(each.subject) || !isDefaultBinding(policy, each),
  );
  return [...groupBy(held, ({ binding }) => `${binding.kind} ${binding.roleRef.kind} ${binding.roleRef.name}`)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]) => {
      const [{ binding }] = same as [SubjectBinding];
      const namespaces = unique(same.flatMap((each) => each.binding.namespace ?? [])).sort(compareText);
      // Roles of one name may differ from one namespace to the next.
      const { allows } = accessInWords(policy, same, namespaces.length > 0);
      const rules = unique(same.flatMap((each) => each.role ?? [])).flatMap((each) =>
        plainRulesOf(policy, each).map(ruleKey),
      );
      return {
        role: binding.roleRef,
        namespaces: namespaces.slice(0, NAMESPACES_NAMED),
        namespaceCount: namespaces.length,
        allows,
        digest: shortHash([...namespaces, ...unique(rules).sort()].join()),
      };
    });
}

export const profile = question({
  summary:
    "One cluster's row in a fleet: with `role`, that ClusterRole's rules; with a user or group, its roles; and else the risks by kind and the verdicts on a `policy`.",
  params: { ...identityParams, role: optional, policy: repeated, file: repeated },
  cost: "slow",
  dependsOn: {
    lists: AUDIT_LISTS,
    isAffectedBy: ({ resource, group }: Gap, { params }: Call<{ role?: string; user?: string; group?: string[] }>) =>
      params.role !== undefined
        ? resource === "clusterroles"
        : (params.user === undefined && !params.group?.length) || group === RBAC_GROUP,
  },
  answer(t) {
    const risks = t.list(t.object({ rule: t.text, title: t.text, severity: t.severity, subjects: t.number }));
    const checks = t.list(
      t.object({ name: t.text, verdict: t.oneOf(["holds", "violated", "unknown", "invalid"]), violations: t.number }),
    );
    // With no `namespaces` a role is held cluster-wide. `digest` differs where the rules or the namespaces do.
    const roles = t.list(
      t.object({ role: t.roleRef, namespaces: t.texts, namespaceCount: t.number, allows: t.text, digest: t.text }),
    );
    return t.object({
      version: t.maybeText,
      ...{ risks: t.optional(risks), pathsToAdmin: t.optional(t.number), checks: t.optional(checks) },
      ...{ roles: t.optional(roles), superuser: t.flag },
      ...{ hasRole: t.flag, rules: t.optional(t.rules) },
    });
  },
  handler(state, { role: name, policy: texts = [], file, ...who }) {
    const { policy } = state;
    const [version, identity] = [policy.snapshot.kubernetesVersion, optionalIdentity(policy, who)];
    if (name !== undefined) {
      const role = policy.role(name);
      return { version, hasRole: role !== undefined, rules: role && plainRulesOf(policy, role) };
    }
    if (identity) return { version, roles: rolesOf(policy, identity), superuser: isSuperuser(identity) };
    const decided =
      texts.length > 0
        ? runChecks(policy, policyFilesOf({ policy: texts, file })).checks.map((each) =>
            summaryOfCheck(state.policy, each, inputGaps(state)),
          )
        : undefined;
    return {
      version,
      risks: risksOf(policy),
      pathsToAdmin: pathsTo(withoutDefaultPaths(allPaths(policy)), ADMIN).length,
      checks: decided?.map(({ name: check, verdict, violations }) => ({ name: check, verdict, violations })),
    };
  },
});
