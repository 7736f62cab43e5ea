import { mappingsWithPath } from "@rolegraph/rbac";
import type { LintRule } from "../rule.ts";

const awsAuth = (role: string): string => `apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data:
  mapRoles: |
    - {rolearn: "arn:aws:iam::111122223333:role/${role}", username: deployer, groups: [deployers]}
`;

export const awsAuthRolePath: LintRule = {
  name: "aws-auth-role-path",
  finds:
    "A role in `mapRoles` of `aws-auth` whose ARN has a path. EKS sees an assumed role without its path, so the entry matches nobody. A path in `mapUsers` is right.",
  bad: awsAuth("ci/deployer"),
  good: awsAuth("deployer"),
  ignoresBindings: true,
  *check(policy) {
    for (const { message, source } of mappingsWithPath(policy))
      yield {
        object: { kind: "ConfigMap", name: "aws-auth", namespace: "kube-system", source },
        severity: "warning",
        message,
      };
  },
};
