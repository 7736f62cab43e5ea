import { operatorSteps } from "../../operators/steps.ts";
import { type RiskRule, toTarget } from "../risk-rule.ts";

const TO = [toTarget("credentials")];

export const operatorCredentials: RiskRule = {
  name: "operator-credentials",
  title: "Can get credentials from an operator",
  why: "A ClusterIssuer or a ClusterSecretStore serves every namespace, with credentials that are meant for the whole cluster.",
  severity: "warning",
  permissions: [],
  steps: (scope) => operatorSteps(scope, ["credentials"], () => ({ to: TO }), false),
};
