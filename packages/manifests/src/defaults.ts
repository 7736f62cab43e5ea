import { EMPTY_SNAPSHOT, overlay, type Snapshot } from "@rolegraph/rbac";
import v1_34 from "./defaults/1.34.json" with { type: "json" };

/** Written by `npm run generate:defaults`. Links name their version, so a released one is never changed or removed. */
const DEFAULTS = new Map([["1.34", v1_34 as unknown as Snapshot]]);

export const DEFAULTS_VERSIONS: readonly string[] = [...DEFAULTS.keys()];
export const CURRENT_DEFAULTS = "1.34";

/** The roles, bindings and API catalogue of a new cluster. */
export function defaultsOf(version: string): Snapshot {
  return DEFAULTS.get(version) ?? EMPTY_SNAPSHOT;
}

/**
 * The objects over the default roles of a Kubernetes version. Without a version they still get the API catalogue,
 * unless they bring a cluster's own: it tells which resources are cluster-scoped.
 */
export function withDefaults(objects: Snapshot, version: string | undefined): Snapshot {
  if (version !== undefined) return overlay(defaultsOf(version), objects);
  if (objects.fromCluster) return objects;
  return overlay({ ...EMPTY_SNAPSHOT, resources: defaultsOf(CURRENT_DEFAULTS).resources }, objects);
}
