import { type ApiResource, labelValue, type ObjectRef, STANDARD_VERBS, type Workload } from "@rolegraph/rbac";
import { listAt } from "../operators/flags.ts";
import { holdsPodSpec } from "../operators/objects.ts";
import { containersOfPod } from "../operators/recognise.ts";
import { dig, textAt } from "../text/document.ts";
import type { Fields } from "./fields.ts";
import { readMarks, readName, readNamespace, silencedBy } from "./metadata.ts";
import { dnsLabel, dnsSubdomain } from "./names.ts";
import type { ObjectReader, ReadContext } from "./object-reader.ts";

export const readServiceAccount: ObjectReader = (object, reading) => {
  const metadata = object.child("metadata");
  const name = readName(metadata, reading, dnsSubdomain);
  const namespace = readNamespace(metadata, reading);
  readMarks(metadata, reading);
  return [
    {
      account: {
        kind: "ServiceAccount",
        name,
        namespace,
        unplaced: !metadata.has("namespace") || undefined,
        noToken: object.raw.automountServiceAccountToken === false || undefined,
        source: reading.source,
      },
    },
  ];
};

export const readNamespaceObject: ObjectReader = (object, reading) => {
  const metadata = object.child("metadata");
  const podSecurity = labelValue(readMarks(metadata, reading).labels, "pod-security.kubernetes.io/enforce");
  const name = readName(metadata, reading, dnsLabel);
  return [{ namespace: { kind: "Namespace", name, podSecurity, source: reading.source } }];
};

/** A token with an audience of its own is not for the API server. */
function projectsToken(spec: unknown): boolean {
  return listAt(spec, "volumes")
    .flatMap((volume) => listAt(dig(volume, "projected"), "sources"))
    .some((source) => dig(source, "serviceAccountToken") && !dig(source, "serviceAccountToken", "audience"));
}

function mountsToken(spec: unknown): boolean {
  return (
    projectsToken(spec) ||
    listAt(spec, "volumes").some((each) => textAt(each, "secret", "secretName")?.includes("token"))
  );
}

/** All that is taken from a pod's spec. */
export function workloadOf(ref: ObjectRef & { namespace: string }, spec: Fields, { operators }: ReadContext): Workload {
  const { images, operators: recognised } = containersOfPod(spec.raw, ref, operators);
  return {
    kind: ref.kind,
    name: ref.name,
    namespace: ref.namespace,
    serviceAccount: spec.string("serviceAccountName") || spec.string("serviceAccount") || "default",
    noToken: (spec.raw.automountServiceAccountToken === false && !projectsToken(spec.raw)) || undefined,
    ownToken: spec.raw.automountServiceAccountToken === true || mountsToken(spec.raw) || undefined,
    images,
    operators: recognised,
  };
}

/** A controller of one of these kinds is listed itself, so what it owns would only repeat it. */
const LISTED_OWNERS = new Set([
  "Deployment",
  "StatefulSet",
  "DaemonSet",
  "ReplicaSet",
  "ReplicationController",
  "Job",
  "CronJob",
]);

/** A reader for a kind that holds a pod's spec under `path`. */
export function workloadReader(...path: readonly string[]): ObjectReader {
  return (object, reading) => {
    const metadata = object.child("metadata");
    const owned = metadata.children("ownerReferences").some((owner) => LISTED_OWNERS.has(owner.string("kind")));
    if (reading.live && owned) return [];
    const ref = {
      kind: reading.kind,
      name: readName(metadata, reading, dnsSubdomain),
      namespace: readNamespace(metadata, reading),
    };
    const workload: Workload = {
      ...workloadOf(
        ref,
        path.reduce((fields, key) => fields.child(key), object),
        reading,
      ),
      ignore: silencedBy(metadata.child("annotations").raw),
      source: reading.source,
    };
    return [{ workload }];
  };
}

export const readCustomResourceDefinition: ObjectReader = (object) => {
  const spec = object.child("spec");
  const names = spec.child("names");
  const [group, name] = [spec.string("group"), names.string("plural")];
  if (group === "") spec.refuse("group", "is required");
  if (name === "") names.refuse("plural", "is required");
  const namespaced = spec.string("scope") !== "Cluster";
  const holders = [spec, ...spec.children("versions")];
  const subresources = ["status", "scale"].filter((each) =>
    holders.some((holder) => holder.child("subresources").has(each)),
  );
  const resources: ApiResource[] = [
    {
      group,
      name,
      namespaced,
      verbs: STANDARD_VERBS,
      kind: names.string("kind"),
      shortNames: names.strings("shortNames"),
      runsPods:
        holders.some(({ raw }) => holdsPodSpec(dig(raw.schema ?? raw.validation, "openAPIV3Schema"))) || undefined,
    },
    ...subresources.map((each) => ({ group, name: `${name}/${each}`, namespaced, verbs: ["get", "patch", "update"] })),
  ];
  return resources.map((resource) => ({ resource }));
};
