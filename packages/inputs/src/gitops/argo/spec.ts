/** How Argo CD reads an Application's spec. */
import { dig, isRecord, type Json, listOf, textAt } from "@rolegraph/manifests";
import type { Deployment } from "../deployment.ts";
import { UNKNOWN } from "../objects.ts";

export function sourcesOf(spec: unknown): Json[] {
  const several = listOf(dig(spec, "sources"));
  return (
    several.length > 0 ? several : listOf(dig(spec, "sourceHydrator", "drySource") ?? dig(spec, "source"))
  ).filter(isRecord);
}

/** With the variables of Argo CD's build environment. Any other is empty there. */
export function withEnvironment({ key, spec }: Deployment, source: Json, text: string): string {
  const known = new Map([
    ["ARGOCD_APP_NAME", key.name],
    ["ARGOCD_APP_NAMESPACE", textAt(spec, "destination", "namespace") ?? ""],
    ["ARGOCD_APP_PROJECT_NAME", textAt(spec, "project") ?? ""],
    ["ARGOCD_APP_SOURCE_PATH", textAt(source, "path") ?? ""],
    ["ARGOCD_APP_SOURCE_REPO_URL", textAt(source, "repoURL") ?? ""],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", textAt(source, "targetRevision") ?? ""],
  ]);
  return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_all, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (name === undefined) return "$";
    return known.get(name) ?? (/^(?:ARGOCD|KUBE)_/.test(name) ? UNKNOWN + name : "");
  });
}

/** A JSON merge patch: maps are merged, and null removes a key. */
export function mergePatched(value: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const own = isRecord(value) ? value : {};
  const patched = Object.entries(patch).map(
    ([key, each]) => [key, mergePatched(Object.hasOwn(own, key) ? own[key] : undefined, each)] as const,
  );
  return Object.fromEntries(
    Object.entries({ ...own, ...Object.fromEntries(patched) }).filter(([key]) => patch[key] !== null),
  );
}
