/** Which add-on installed an object, by the labels that Helm, OLM and Kubernetes' recommendations give it. */
import {
  type BindingsByScope,
  labelValue,
  memoize,
  Policy,
  type RbacObject,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";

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

/** A quick test: without labels nothing names an add-on. */
function hasMarks(own: BindingsByScope): boolean {
  const isMarked = (object: RbacObject | undefined): boolean =>
    !object?.builtIn && (object?.labels ?? object?.derivedFrom) !== undefined;
  for (const subjectBindings of own.values())
    for (const { binding, role } of subjectBindings) if (isMarked(binding) || isMarked(role)) return true;
  return false;
}

/**
 * The add-on that a subject's bindings, or else their roles, come from. A person or a team that is bound to an add-on's
 * role was not installed by it, so for users and groups only the binding counts.
 */
export function addOnOf(policy: Policy, subject: Subject): string | undefined {
  const own = capabilitiesOf(policy).audit(subject)?.own;
  if (!own || !hasMarks(own)) return undefined;
  const held = [...own.values()].flat();
  // An add-on may bind one of Kubernetes' own accounts, as KEDA does the autoscaler's.
  if (held.some(({ binding }) => binding.builtIn && !binding.source)) return undefined;
  if (subject.kind !== "ServiceAccount") {
    const names = unique(held.map(({ binding }) => addOnOfObject(binding)));
    return names.length === 1 ? names[0] || undefined : undefined;
  }
  const objects = [...held.map(({ binding }) => binding), ...held.flatMap(({ role }) => role ?? [])];
  const labelled = objects.find((object) => addOnOfObject(object) !== "");
  return labelled && addOnOfObject(labelled);
}
