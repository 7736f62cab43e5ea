/** Tells what bears on access in text that cannot be built, so that a new image or a Service leaves a gap as it was. */
import { canonicalJson, dig, holdsGrantingManifest, isRecord, textAt, valuesIn } from "@rolegraph/manifests";

/** RBAC's kinds, and those that make RBAC objects or hold them. */
export const GRANTING_KIND =
  /\b(?:\w*Role(?:Binding)?s?|\w*List|Group|Template|HelmRelease|HelmChart|Kustomization|Application(?:Set)?|Subscription|OperatorGroup|ClusterServiceVersion|ClusterExtension|RBACDefinition|Tenant|(?:Cluster|Generating)?Policy|ResourceSet|ManifestWork|Object|Release)\b|rbac\.authorization/;
export const WORKLOAD_KIND =
  /\b(?:Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|ReplicationController|Job|CronJob|DeploymentConfig)\b/;
/** Text that is part of a grant, in whatever object it stands. */
export const GRANT_TEXT = /\b(?:roleRef|mapRoles|mapUsers|aggregationRule|(?:Cluster)?RoleBinding)\b|\bverbs["']?:/;

const INERT_KIND =
  /^(?:Service|Ingress|IngressClass|ConfigMap|Secret|Endpoints|HorizontalPodAutoscaler|PodDisruptionBudget|NetworkPolicy|PersistentVolume(?:Claim)?|StorageClass|PriorityClass|ResourceQuota|LimitRange|(?:Service|Pod)Monitor|PrometheusRule|Certificate|HTTPRoute|VirtualService)$/;
/** The fields of a workload that no answer rests on. */
const INERT_FIELD =
  /^(?:image|imagePullPolicy|replicas|resources|env|envFrom|args|command|ports|(?:liveness|readiness|startup)Probe)$/;
/** Their usual names among a chart's values. A list is kept, since a rule's `resources` is one. */
const INERT_VALUE = /^(?:image|imageTag|tag|digest|replicas|replicaCount|resources)$/;

export function mentionsAccess(text: string): boolean {
  return (
    GRANT_TEXT.test(text) ||
    holdsGrantingManifest(text) ||
    /\b(?:ClusterRole|Role|subjects|serviceAccount(?:Name)?|HelmRelease|Application(?:Set)?|Subscription)\b|\/rules\b|aggregate-to|pod-security/.test(
      text,
    )
  );
}

function without(value: unknown, isInert: (key: string, value: unknown) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, isInert));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (isInert(key, each) ? [] : [[key, without(each, isInert)]])),
  );
}

export function withoutInertValues(values: unknown): unknown {
  return without(
    values,
    (key, value) => INERT_VALUE.test(key) && !Array.isArray(value) && !mentionsAccess(JSON.stringify(value ?? null)),
  );
}

/** Of objects, or of a patch for objects of the kind `target`. Empty if nothing in the text bears on access. */
export function relevantPartOf(text: string, target?: string): string {
  const relevant = (value: unknown): unknown[] => {
    const kind = target ?? textAt(value, "kind") ?? "";
    if (value === null || (INERT_KIND.test(kind) && !GRANT_TEXT.test(JSON.stringify(value)))) return [];
    if (WORKLOAD_KIND.exec(kind)?.[0] !== kind) return [value];
    if (!Array.isArray(value)) return [without(value, (key) => INERT_FIELD.test(key))];
    return value.filter(
      (step) =>
        !String(dig(step, "path"))
          .split("/")
          .some((key) => INERT_FIELD.test(key)),
    );
  };
  return valuesIn(text)?.flatMap(relevant).map(canonicalJson).join("\n") ?? text;
}
