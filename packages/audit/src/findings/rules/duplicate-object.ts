import { documents, READ_PODS, roleWith } from "../examples.ts";
import { isUnbuilt, reportsOf } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

const LOGS = 'apiGroups: [""], resources: [pods/log], verbs: [get]';

export const duplicateObject: LintRule = {
  name: "duplicate-object",
  finds:
    "The same role or binding twice with different content. The later one replaces the earlier. Among unbuilt kustomize sources it is a note.",
  bad: documents(roleWith(READ_PODS), roleWith(LOGS)),
  good: roleWith(READ_PODS, LOGS),
  check: (policy) =>
    reportsOf(policy, ["duplicate-object"]).map((report) =>
      isUnbuilt(policy)
        ? {
            ...report,
            severity: "note",
            message: `${report.message} If one is a kustomize patch, give the built result.`,
          }
        : report,
    ),
};
