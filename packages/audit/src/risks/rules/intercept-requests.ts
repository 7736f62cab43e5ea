import { groupBy } from "@rolegraph/rbac";
import { type RiskRule, toTarget } from "../risk-rule.ts";
import { permission, WRITE } from "../permission.ts";

const ADMISSION =
  "mutatingwebhookconfigurations validatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings mutatingadmissionpolicies mutatingadmissionpolicybindings";

const PERMISSIONS = [
  ...permission(WRITE, "admissionregistration.k8s.io", ADMISSION),
  ...permission(WRITE, "apiregistration.k8s.io", "apiservices"),
  ...permission(WRITE, "apiextensions.k8s.io", "customresourcedefinitions"),
];
const BY_RESOURCE = [...groupBy(PERMISSIONS, ({ resource }) => resource)];
const TO = [toTarget("api-requests")];

export const interceptRequests: RiskRule = {
  name: "intercept-requests",
  title: "Can see or alter other people's requests",
  why: "Webhook configurations, admission policies, APIServices and CRDs decide where requests go and what becomes of them.",
  cis: "5.1.12",
  severity: "warning",
  narrower: "Install these objects with the manifests, so that the subject need not write them.",
  permissions: PERMISSIONS,
  steps(scope) {
    // All are cluster-scoped, also those that this version of Kubernetes does not serve.
    const held = scope.traits.isClusterWide && scope.held(PERMISSIONS);
    if (!held) return [];
    // Many operators write CRDs, and far fewer write webhooks, so each kind counts by itself.
    const among = BY_RESOURCE.flatMap(([resource, wanted]) => {
      const own = scope.held(wanted);
      return own ? (own.names ?? ["*"]).map((name) => `${resource}/${name}`) : [];
    });
    return [{ action: "write admission or API extensions", needs: [{ ...held, among }], to: TO }];
  },
};
