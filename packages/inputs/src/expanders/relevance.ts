/** Tells what bears on access in text that cannot be built, so that a new image or a Service leaves a gap as it was. */
import { canonicalJson, dig, GRANT_TEXT, namesOperatorFlag, textAt, valuesIn, withoutKeys } from "@rolegraph/manifests";

/** RBAC's kinds, and those that make RBAC objects or hold them. */
export const GRANTING_KIND =
  /\b(?:\w*Role(?:Binding)?s?|\w*List|Group|Template|HelmRelease|HelmChart|Kustomization|Application(?:Set)?|Subscription|OperatorGroup|ClusterServiceVersion|ClusterExtension|RBACDefinition|Tenant|(?:Cluster|Generating)?Policy|ResourceSet|ManifestWork|Object|Release)\b|rbac\.authorization/;
export const WORKLOAD_KIND =
  /\b(?:Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|ReplicationController|Job|CronJob|DeploymentConfig)\b/;
const INERT_KIND =
  /^(?:Service|Ingress|IngressClass|ConfigMap|Secret|Endpoints|HorizontalPodAutoscaler|PodDisruptionBudget|NetworkPolicy|PersistentVolume(?:Claim)?|StorageClass|PriorityClass|ResourceQuota|LimitRange|(?:Service|Pod)Monitor|PrometheusRule|Certificate|HTTPRoute|VirtualService)$/;
/** The fields of a workload that no answer rests on. */
const INERT_FIELD =
  /^(?:image|imagePullPolicy|replicas|resources|env|envFrom|args|command|ports|(?:liveness|readiness|startup)Probe)$/;
/** Of objects, or of a patch for objects of the kind `target`. Empty if nothing in the text bears on access. */
export function relevantPartOf(text: string, target?: string): string {
  const relevant = (value: unknown): unknown[] => {
    const kind = target ?? textAt(value, "kind") ?? "";
    if (value === null || (INERT_KIND.test(kind) && !GRANT_TEXT.test(JSON.stringify(value)))) return [];
    if (WORKLOAD_KIND.exec(kind)?.[0] !== kind) return [value];
    const hasFlag = (each: unknown): boolean => namesOperatorFlag(JSON.stringify(each ?? null));
    if (!Array.isArray(value)) return [withoutKeys(value, (key, each) => INERT_FIELD.test(key) && !hasFlag(each))];
    return value.filter(
      (step) =>
        hasFlag(step) ||
        !String(dig(step, "path"))
          .split("/")
          .some((key) => INERT_FIELD.test(key)),
    );
  };
  return valuesIn(text)?.flatMap(relevant).map(canonicalJson).join("\n") ?? text;
}
