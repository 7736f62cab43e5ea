import type { Hook, Labels } from "@rolegraph/rbac";
import type { SnapshotPart } from "./snapshot-part.ts";

/** Argo CD prefers its own annotations to Helm's. */
const ANNOTATIONS = [
  ["argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave"],
  ["helm.sh/hook", "helm.sh/hook-weight"],
] as const;

export function hookOf(annotations: Labels = {}): Hook | undefined {
  const keys = ANNOTATIONS.find(([events]) => typeof annotations[events] === "string");
  return (
    keys && {
      events: (annotations[keys[0]] ?? "").toLowerCase().match(/[\w-]+/g) ?? [],
      weight: Math.trunc(Number(annotations[keys[1]])) || 0,
    }
  );
}

export function withHook(part: SnapshotPart, hook: Hook | undefined): SnapshotPart {
  if (!hook) return part;
  if ("rbac" in part) return { rbac: { ...part.rbac, hook } };
  if ("account" in part) return { account: { ...part.account, hook } };
  return "workload" in part ? { workload: { ...part.workload, hook } } : part;
}
