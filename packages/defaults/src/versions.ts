import { UserError, type Snapshot } from "@rolegraph/rbac";

/** Written by `npm run generate:defaults`. Links name their version, so a released file is never changed or removed. */
const FILES = new Map([["1.34", () => import("./1.34.json", { with: { type: "json" } })]]);

export const DEFAULTS_VERSIONS: readonly string[] = [...FILES.keys()];

/** The version that is meant where nothing names one. */
export const CURRENT_DEFAULTS = "1.34";

/** The roles, bindings and API catalogue of a new cluster of that Kubernetes version. */
export async function loadDefaults(version = CURRENT_DEFAULTS): Promise<Snapshot> {
  const file = await FILES.get(version)?.();
  if (file) return file.default as unknown as Snapshot;
  throw new UserError(
    `There are no defaults for Kubernetes ${version}.`,
    `Choose from: ${DEFAULTS_VERSIONS.join(", ")}.`,
  );
}
