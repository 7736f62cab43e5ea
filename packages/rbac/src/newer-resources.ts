/**
 * Resources that the bundled defaults do not list: those behind a feature gate, and those that came with Kubernetes 1.35 to
 * 1.37. They are from the types of kubernetes/api v0.35.0, v0.36.0 and its main branch of 2026-07-24, not from a server.
 */
import type { ApiResource } from "./model.ts";

const VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const STATUS_VERBS = ["get", "patch", "update"];

const KINDS: readonly (readonly [group: string, kind: string, scope: "cluster" | "namespace", status?: "status"])[] = [
  ["admissionregistration", "MutatingAdmissionPolicy", "cluster"],
  ["admissionregistration", "MutatingAdmissionPolicyBinding", "cluster"],
  ["certificates", "ClusterTrustBundle", "cluster"],
  ["certificates", "PodCertificateRequest", "namespace", "status"],
  ["coordination", "LeaseCandidate", "namespace"],
  ["lifecycle", "Eviction", "namespace", "status"],
  ["lifecycle", "EvictionRequest", "namespace", "status"],
  ["resource", "DeviceTaintRule", "cluster", "status"],
  ["resource", "ResourcePoolStatusRequest", "cluster", "status"],
  ["scheduling", "CompositePodGroup", "namespace", "status"],
  ["scheduling", "PodGroup", "namespace", "status"],
  ["scheduling", "Workload", "namespace"],
  ["storage", "CSINode", "cluster", "status"],
  ["storagemigration", "StorageVersionMigration", "cluster", "status"],
];

export const NEWER_RESOURCES: readonly ApiResource[] = [
  ...KINDS.flatMap(([prefix, kind, scope, status]) => {
    const [group, name] = [`${prefix}.k8s.io`, `${kind.toLowerCase().replace(/y$/, "ie")}s`];
    const namespaced = scope === "namespace";
    const own = { group, name, namespaced, verbs: VERBS, kind };
    return status ? [own, { group, name: `${name}/${status}`, namespaced, verbs: STATUS_VERBS }] : [own];
  }),
  // Checked before the API server issues a token for a webhook.
  { group: "authentication.k8s.io", name: "admissionReviewAPIGroups", namespaced: false, verbs: ["attest"] },
];
