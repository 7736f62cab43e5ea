import type { PolicyRule } from "@rolegraph/rbac";
import { operatorSteps } from "../../operators/steps.ts";
import { permission } from "../permission.ts";
import { SYNTHETIC } from "../reachable-accounts.ts";
import type { Allowance, EscalationStep, RiskRule } from "../risk-rule.ts";
import type { HeldPermission, ScopedPermissions } from "../scoped-permissions.ts";
import type { StepTarget } from "../step-target.ts";

export const READ_SECRETS = permission("get list watch", "", "secrets");
const PATCH_SECRETS = permission("patch", "", "secrets");
export const CHANGE_SECRETS = [...PATCH_SECRETS, ...permission("update", "", "secrets")];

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
  const condition =
    change && !scope.held(PATCH_SECRETS)
      ? "The answer to the update holds what is stored, as where a webhook or a controller fills it in."
      : undefined;
  const own = change
    ? [
        {
          action: "write a Secret, and read the answer",
          needs: [change],
          to: [],
          allows: contentsOf(change.names),
          condition,
        },
      ]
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
  why: "The subject sees the contents of every Secret in that scope, token Secrets included. list, watch and the answer to a write return them, as get does.",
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
