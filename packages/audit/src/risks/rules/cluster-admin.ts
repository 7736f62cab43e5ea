import { ADMIN, toTarget, type RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

/** Only a rule of three stars matches this request. */
const ANYTHING = permission("*", "*", "*");

export const clusterAdmin: RiskRule = {
  name: "cluster-admin",
  title: "Is cluster-admin",
  why: "The subject may do anything to anything, read every Secret and give the same to anyone.",
  cis: "5.1.1",
  severity: "error",
  narrower: "Bind a role that lists what the subject needs.",
  coversAll: true,
  hasFixedPlace: true,
  permissions: ANYTHING,
  steps(scope) {
    const held = scope.traits.isClusterWide ? scope.heldForNames(ANYTHING) : undefined;
    return held ? [{ action: "do anything", needs: [held], to: [toTarget(ADMIN)] }] : [];
  },
};
