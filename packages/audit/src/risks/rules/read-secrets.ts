import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../scoped-permissions.ts";

export const READ_SECRETS = permission("get list watch", "", "secrets");

export const readSecrets: RiskRule = {
  name: "read-secrets",
  title: "Can read Secrets",
  why: "The subject sees the contents of every Secret in that scope, token Secrets included. list and watch return them, as get does.",
  cis: "5.1.2",
  severity: "error",
  narrower: "Give get with resourceNames, only in the namespaces that the subject needs.",
  permissions: READ_SECRETS,
  steps(scope) {
    const held = scope.heldForNames(READ_SECRETS);
    // Rolegraph never reads Secrets, so which tokens exist is unknown and this step has no certain target.
    return held ? [{ action: "read Secrets", needs: [held], to: [] }] : [];
  },
};
