import { formatRequirement, gapOver, groupBy, requirementsOf, satisfies } from "@rolegraph/rbac";
import { feeder } from "../examples.ts";
import { fixOf, ownRoles, type LintRule } from "../rule.ts";

const KUBERNETES_PREFIX = "rbac.authorization.k8s.io/";

export const aggregationLabelUnused: LintRule = {
  name: "aggregation-label-unused",
  finds:
    "An `aggregate-to` label that no selector takes: it has the wrong value, it is on a Role, or no aggregate looks for it. Where the aggregate may be defined elsewhere, it is a note.",
  bad: feeder("reads", `${KUBERNETES_PREFIX}aggregate-to-view: "yes"`),
  good: feeder("reads", `${KUBERNETES_PREFIX}aggregate-to-view: "true"`),
  ignoresBindings: true,
  *check(policy) {
    const selectors = policy.graph.order.flat().flatMap((role) => role.selectors ?? []);
    const wanted = groupBy(selectors.flatMap(requirementsOf), ({ key }) => key);
    for (const object of ownRoles(policy)) {
      for (const [key, value] of Object.entries(object.labels ?? {})) {
        // "false" is how charts switch the label off.
        if (!/aggregate-to/i.test(key) || value === "false") continue;
        const requirements = wanted.get(key) ?? [];
        const [first] = requirements;
        if (object.kind === "Role") {
          yield {
            object,
            severity: "warning",
            message: `Only ClusterRoles feed aggregates, so the label ${key} does nothing on a Role.`,
          };
        } else if (gapOver(policy, "clusterroles")) continue;
        else if (!first) {
          const message = `No aggregated role here selects the label ${key}, so it hands these rules to nobody.`;
          yield { object, severity: "note", message };
        } else if (!requirements.some((each) => satisfies(object.labels, each))) {
          const values = new Set(requirements.flatMap((each) => (each.operator === "In" ? (each.values ?? []) : [])));
          const isSwitch = values.size === 1 && values.has("true");
          yield {
            object,
            severity: isSwitch || policy.snapshot.fromCluster ? "warning" : "note",
            message: `Selectors want ${formatRequirement(first)}, and this role has "${value}", so the label hands its rules to nobody.`,
            fix: isSwitch
              ? fixOf(object, 'Change the value to "true"', {
                  op: "replace",
                  path: ["metadata", "labels", key],
                  value: "true",
                })
              : undefined,
          };
        }
      }
    }
  },
};
