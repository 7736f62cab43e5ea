import type { Fix } from "@rolegraph/manifests";
import {
  count,
  RBAC_GROUP,
  requirementsOf,
  satisfies,
  uncovered,
  type Labels,
  type Policy,
  type Role,
} from "@rolegraph/rbac";
import { aggregate, documents, feeder, READ_PODS, rules } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

function moveToFeeder(policy: Policy, role: Role): Fix | undefined {
  const takes = (aggregated: Role, labels: Labels): boolean =>
    Boolean(
      aggregated.selectors?.some((selector) => requirementsOf(selector).every((each) => satisfies(labels, each))),
    );
  const others = policy.graph.order.flat().filter((other) => other !== role);
  // The new feeder must not hand its rules to any other aggregate.
  const labels = role.selectors
    ?.map(({ matchLabels }) => matchLabels)
    .find((each) => each && takes(role, each) && !others.some((other) => takes(other, each)));
  const name = `${role.name}-base`;
  if (!labels || policy.role(name)) return undefined;
  const into = { apiVersion: `${RBAC_GROUP}/v1`, kind: "ClusterRole", metadata: { name, labels } };
  return fixOf(role, `Move the rules to a new feeder, ${name}`, { op: "extract", path: ["rules"], into });
}

const LOGS = feeder("logs", 'to-support: "true"', 'apiGroups: [""], resources: [pods/log], verbs: [get]');

export const aggregatedRulesOverwritten: LintRule = {
  name: "aggregated-rules-overwritten",
  finds:
    "Rules written on an aggregated role. The controller replaces them as soon as a feeder gives any rule. The rules in an export from a cluster are the controller's own, and are not reported.",
  bad: documents(aggregate("name: support", ['to-support: "true"'], rules(READ_PODS)), LOGS),
  good: documents(
    aggregate("name: support", ['to-support: "true"']),
    feeder("support-base", 'to-support: "true"'),
    LOGS,
  ),
  ignoresBindings: true,
  *check(policy) {
    const { graph } = policy;
    for (const object of graph.order.flat()) {
      if (object.stored || object.rules.length === 0) continue;
      const fed = graph
        .feedersOf(object)
        .flatMap((each) => policy.rulesOf(each).filter(({ origins }) => origins[0]?.role !== object));
      const given = fed.map(({ rule }) => rule);
      const lost = object.rules.filter((rule) => uncovered([rule], given).length > 0);
      if (lost.length === 0) continue;
      yield {
        object,
        severity: fed.length > 0 ? "error" : "warning",
        message:
          fed.length > 0
            ? `The controller replaces an aggregated role's own rules with its feeders', so ${count(lost.length, "rule")} written here will be lost.`
            : `The ${count(lost.length, "rule")} written in this aggregated role will be lost for good as soon as a feeder appears.`,
        fix: moveToFeeder(policy, object),
      };
    }
  },
};
