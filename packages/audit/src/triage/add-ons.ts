/** Which add-on installed an object, by the labels that Helm, OLM and Kubernetes' recommendations give it. */
import {
  allBindingsFor,
  labelValue,
  memoize,
  Policy,
  type RbacObject,
  type Subject,
  unique,
  withoutImplicitGroups,
} from "@rolegraph/rbac";

/** The label that names the largest whole comes first. */
const LABELS = [
  "app.kubernetes.io/part-of",
  "app.kubernetes.io/instance",
  "release",
  "helm.sh/chart",
  "chart",
  "olm.owner",
  "app.kubernetes.io/name",
  "app",
  "k8s-app",
];

/** What `helm template` calls a release that has no name. */
const UNNAMED_RELEASE = /^release-name$/i;

const addOnOfObject = memoize(({ labels, builtIn, derivedFrom }: RbacObject): string => {
  if (builtIn) return "";
  const names = [
    ...LABELS.map((key) => labelValue(labels, key)),
    /^ClusterServiceVersion (.*)/.exec(derivedFrom ?? "")?.[1],
  ];
  return names.find((name) => name && !UNNAMED_RELEASE.test(name))?.replace(/[-.]v?\d+\.\d+\.\d+.*$/, "") ?? "";
});

/**
 * The add-on that a subject's bindings, or else their roles, come from. A person or a team that is bound to an add-on's
 * role was not installed by it, so for users and groups only the binding counts.
 */
export function addOnOf(policy: Policy, subject: Subject): string | undefined {
  const held = allBindingsFor(policy, withoutImplicitGroups(subject));
  if (subject.kind !== "ServiceAccount") {
    const names = unique(held.map(({ binding }) => addOnOfObject(binding)));
    return names.length === 1 ? names[0] || undefined : undefined;
  }
  const objects = [...held.map(({ binding }) => binding), ...held.flatMap(({ role }) => role ?? [])];
  const labelled = objects.find((object) => addOnOfObject(object) !== "");
  return labelled && addOnOfObject(labelled);
}
