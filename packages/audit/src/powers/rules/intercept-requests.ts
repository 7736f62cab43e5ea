import { endIf, type Power } from "../power.ts";
import { permission, WRITE } from "../standpoint.ts";

const ADMISSION =
  "mutatingwebhookconfigurations validatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings mutatingadmissionpolicies mutatingadmissionpolicybindings";

export const interceptRequests: Power = {
  name: "intercept-requests",
  title: "Can see or alter other people's requests",
  why: "Webhook configurations, admission policies, APIServices and CRDs decide where requests go and what becomes of them.",
  cis: "5.1.12",
  severity: "warning",
  narrower: "Install them with the manifests, so that it need not write them.",
  moves: endIf(
    [
      ...permission(WRITE, "admissionregistration.k8s.io", ADMISSION),
      ...permission(WRITE, "apiregistration.k8s.io", "apiservices"),
      ...permission(WRITE, "apiextensions.k8s.io", "customresourcedefinitions"),
    ],
    "write admission or API extensions",
    "api-requests",
  ),
};
