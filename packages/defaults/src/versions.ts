import { UserError, type Snapshot } from "@rolegraph/rbac";

/** Written by `npm run generate:defaults`. Links name their version, so a released file is never changed or removed. */
const FILES = new Map<string, () => Promise<{ default: unknown }>>([
  ["1.29", () => import("./1.29.json", { with: { type: "json" } })],
  ["1.30", () => import("./1.30.json", { with: { type: "json" } })],
  ["1.31", () => import("./1.31.json", { with: { type: "json" } })],
  ["1.32", () => import("./1.32.json", { with: { type: "json" } })],
  ["1.33", () => import("./1.33.json", { with: { type: "json" } })],
  ["1.34", () => import("./1.34.json", { with: { type: "json" } })],
]);

export const DEFAULTS_VERSIONS: readonly string[] = [...FILES.keys()];

/** The version that is meant where nothing names one. */
export const CURRENT_DEFAULTS = "1.34";

/** `1.31` for any spelling of that version, such as `v1.31.4-eks-1`. */
export function minorVersionIn(text: string | undefined): string | undefined {
  return /^v?(\d+\.\d+)(?:$|[.+-])/i.exec(text?.trim() ?? "")?.[1];
}

/** The version of the defaults that is nearest to a cluster's. */
export function nearestDefaults(version = CURRENT_DEFAULTS): string {
  const minorOf = (each: string): number => Number(each.split(".")[1]);
  return DEFAULTS_VERSIONS.find((each) => minorOf(each) >= minorOf(version)) ?? CURRENT_DEFAULTS;
}

/** The roles, bindings and API catalogue of a new cluster of that Kubernetes version. */
export async function loadDefaults(version = CURRENT_DEFAULTS): Promise<Snapshot> {
  const file = await FILES.get(version)?.();
  if (file) return file.default as Snapshot;
  throw noDefaultsFor(version);
}

/** For work that meets versions as it goes, and cannot wait for a file. */
export async function loadAllDefaults(): Promise<(version: string) => Snapshot> {
  const all = await Promise.all(DEFAULTS_VERSIONS.map(loadDefaults));
  return (version) => {
    const defaults = all[DEFAULTS_VERSIONS.indexOf(version)];
    if (defaults) return defaults;
    throw noDefaultsFor(version);
  };
}

function noDefaultsFor(version: string): UserError {
  return new UserError(
    `There are no defaults for Kubernetes ${version}.`,
    `Choose from: ${DEFAULTS_VERSIONS.join(", ")}.`,
  );
}
