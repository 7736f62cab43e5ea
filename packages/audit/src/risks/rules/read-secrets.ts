import type { PolicyRule } from "@rolegraph/rbac";
import { operatorSteps } from "../../operators/steps.ts";
import { CHANGE, permission } from "../permission.ts";
import { SYNTHETIC } from "../reachable-accounts.ts";
import type { Allowance, EscalationStep, RiskRule } from "../risk-rule.ts";
import type { HeldPermission, ScopedPermissions } from "../scoped-permissions.ts";
import type { StepTarget } from "../step-target.ts";

export const READ_SECRETS = permission("get list watch", "", "secrets");
export const CHANGE_SECRETS = permission(CHANGE, "", "secrets");

const GET: PolicyRule = { apiGroups: [""], resources: ["secrets"], verbs: ["get"] };
const ALL_SECRETS: StepTarget = {
  type: "role",
  role: {
    kind: "ClusterRole",
    name: "every Secret",
    derivedFrom: SYNTHETIC,
    rules: [{ ...GET, verbs: ["get", "list"] }],
  },
  namespace: undefined,
};

const contentsOf = (resourceNames?: readonly string[]): Allowance[] => [
  { rule: { ...GET, resourceNames }, gives: "the Secret's contents" },
];

/** The ways to a Secret's contents without the right to read it. */
function otherSteps(scope: ScopedPermissions, change: HeldPermission | undefined): EscalationStep[] {
  const own = change
    ? [{ action: "write a Secret, and read the answer", needs: [change], to: [], allows: contentsOf(change.names) }]
    : [];
  return [
    ...own,
    ...(scope.heldForNames(READ_SECRETS)
      ? []
      : operatorSteps(scope, ["secrets"], () => ({ to: [], allows: contentsOf() }))),
    ...operatorSteps(scope, ["all-secrets"], () => ({ to: [ALL_SECRETS] }), false),
  ];
}

export const readSecrets: RiskRule = {
  name: "read-secrets",
  title: "Can read Secrets",
  why: "The subject sees the contents of every Secret in that scope, token Secrets included. list and watch return them, as get does, and so do patch and update.",
  cis: "5.1.2",
  severity: "error",
  narrower: "Give get with resourceNames, only in the namespaces that the subject needs.",
  isPlain: true,
  permissions: [...READ_SECRETS, ...CHANGE_SECRETS],
  steps(scope) {
    const held = scope.heldForNames(READ_SECRETS);
    // Rolegraph never reads Secrets, so which tokens exist is unknown and this step has no certain target.
    const own = held ? [{ action: "read Secrets", needs: [held], to: [] }] : [];
    return [...own, ...otherSteps(scope, held ? undefined : scope.heldForNames(CHANGE_SECRETS))];
  },
};

/** For the ways to a request: to read is no step there, and to write one named Secret is one although it is no risk. */
export const secretContents: RiskRule = {
  ...readSecrets,
  steps: (scope) => otherSteps(scope, scope.heldForNames(READ_SECRETS) ? undefined : scope.held(CHANGE_SECRETS)),
};
