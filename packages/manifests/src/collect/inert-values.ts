/** The values of a chart that cannot grant access, so that a new image leaves a gap as it was. */
import { isRecord } from "../text/document.ts";
import { holdsGrantingManifest } from "./grant-signs.ts";

/** Text that is part of a grant, in whatever object it stands. */
export const GRANT_TEXT = /\b(?:roleRef|mapRoles|mapUsers|aggregationRule|(?:Cluster)?RoleBinding)\b|\bverbs["']?:/;

/** What a chart's values usually call a workload's image and size. */
const INERT_VALUE = /^(?:image|imageTag|tag|digest|replicas|replicaCount)$/;

export function mentionsAccess(text: string): boolean {
  return (
    GRANT_TEXT.test(text) ||
    holdsGrantingManifest(text) ||
    /\b(?:ClusterRole|Role|subjects|serviceAccount(?:Name)?|HelmRelease|Application(?:Set)?|Subscription)\b|\/rules\b|aggregate-to|pod-security/.test(
      text,
    )
  );
}

export function withoutKeys(value: unknown, isInert: (key: string, value: unknown) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutKeys(item, isInert));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (isInert(key, each) ? [] : [[key, withoutKeys(each, isInert)]])),
  );
}

function isInertValue(key: string, value: unknown): boolean {
  // Any other `resources` may be those of a rule.
  if (key === "resources")
    return (
      value === null || (isRecord(value) && Object.keys(value).every((each) => /^(?:limits|requests)$/.test(each)))
    );
  return INERT_VALUE.test(key) && !Array.isArray(value) && !mentionsAccess(JSON.stringify(value ?? null));
}

/** So is a map with nothing else in it, or the first image that is set under a key would touch the gap. */
function holdsOnlyInert(key: string, value: unknown): boolean {
  const entries = isRecord(value) ? Object.entries(value) : [];
  return isInertValue(key, value) || (entries.length > 0 && entries.every((entry) => holdsOnlyInert(...entry)));
}

export function withoutInertValues(values: unknown): unknown {
  return withoutKeys(values, holdsOnlyInert);
}
