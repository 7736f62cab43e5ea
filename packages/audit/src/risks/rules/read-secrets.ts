import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../scoped-permissions.ts";

export const READ_SECRETS = permission("get list watch", "", "secrets");

export const readSecrets: RiskRule = {
  name: "read-secrets",
  title: "Can read Secrets",
  why: "It sees the contents of every Secret there, token Secrets included. list and watch return them, as get does.",
  cis: "5.1.2",
  severity: "error",
  narrower: "Give get with resourceNames, in the namespaces that it needs.",
  permissions: READ_SECRETS,
  steps(scope) {
    const held = scope.heldForNames(READ_SECRETS);
    // Secrets are never read, so it is not known which tokens exist, and this leads nowhere for certain.
    return held ? [{ action: "read Secrets", needs: [held], to: [] }] : [];
  },
};
