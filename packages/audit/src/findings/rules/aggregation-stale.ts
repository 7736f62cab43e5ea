import { count, formatRule } from "@rolegraph/rbac";
import { aggregate, documents, feeder, READ_PODS, rules } from "../examples.ts";
import type { LintRule } from "../rule.ts";

const EXPORT = aggregate("name: support, uid: 5f0c", ['to-support: "true"'], rules(READ_PODS));

export const aggregationStale: LintRule = {
  name: "aggregation-stale",
  finds:
    "Rules that a cluster has stored in an aggregated role and that no present feeder explains. In an export it is a note, since the feeders may not have been pasted.",
  bad: EXPORT,
  good: documents(EXPORT, feeder("reads", 'to-support: "true"')),
  ignoresBindings: true,
  *check(policy) {
    for (const object of policy.graph.order.flat()) {
      if (!object.stored) continue;
      const stale = policy
        .rulesOf(object)
        .filter(({ origins }) =>
          origins.every(({ role }) => role.stored && (role === object || policy.graph.cycleOf(object)?.includes(role))),
        );
      if (!stale[0]) continue;
      const lead = `No feeder explains ${count(stale.length, "stored rule")}, such as ${formatRule(stale[0].rule)}.`;
      yield object.stored === "live"
        ? {
            object,
            severity: "warning",
            message: `${lead} The cluster enforces these rules all the same, until the controller overwrites them.`,
          }
        : {
            object,
            severity: "note",
            message: `${lead} These rules count here, since the feeders may not have been exported.`,
          };
    }
  },
};
