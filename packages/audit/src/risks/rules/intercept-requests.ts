import { stepToTarget, type RiskRule } from "../risk-rule.ts";
import { permission, WRITE } from "../scoped-permissions.ts";

const ADMISSION =
  "mutatingwebhookconfigurations validatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings mutatingadmissionpolicies mutatingadmissionpolicybindings";

export const interceptRequests: RiskRule = {
  name: "intercept-requests",
  title: "Can see or alter other people's requests",
  why: "Webhook configurations, admission policies, APIServices and CRDs decide where requests go and what becomes of them.",
  cis: "5.1.12",
  severity: "warning",
  narrower: "Install these objects with the manifests, so that the subject need not write them.",
  ...stepToTarget(
    [
      ...permission(WRITE, "admissionregistration.k8s.io", ADMISSION),
      ...permission(WRITE, "apiregistration.k8s.io", "apiservices"),
      ...permission(WRITE, "apiextensions.k8s.io", "customresourcedefinitions"),
    ],
    "write admission or API extensions",
    "api-requests",
  ),
};
