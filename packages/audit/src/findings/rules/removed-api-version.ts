import { RBAC_GROUP } from "@rolegraph/rbac";
import { READ_PODS, roleWith } from "../examples.ts";
import { reportsOf } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

export const removedApiVersion: LintRule = {
  name: "removed-api-version",
  finds: "`v1beta1` and `v1alpha1`, which no Kubernetes since 1.22 serves. The object is analysed as `v1`.",
  bad: roleWith(READ_PODS).replace("/v1", "/v1beta1"),
  good: roleWith(READ_PODS),
  check: (policy) =>
    reportsOf(
      policy,
      ["removed-api-version"],
      ({ field }) =>
        field && {
          title: "Change apiVersion to v1",
          edits: [{ op: "replace", path: field.path, value: `${RBAC_GROUP}/v1` }],
        },
    ),
};
