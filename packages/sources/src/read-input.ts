import { dropsInput, type Manifests, readManifests } from "@rolegraph/manifests";
import { formatSource, UserError } from "@rolegraph/rbac";
import { portOf, type Ports, resultOf, type Steps } from "./ports.ts";
import type { ManifestInput, ReadSource } from "./source.ts";

const PROBLEMS_TOLD = 3;

/** Whether the files hold a snapshot or any Kubernetes object, be it invalid or of a kind that is not read. */
export function hasKubernetesObjects({ read, ignored, base, objects: { problems, gaps } }: Manifests): boolean {
  return (
    gaps.some(({ type }) => type !== "unreadable") ||
    read.length > 0 ||
    base !== undefined ||
    problems.some(({ object }) => object) ||
    (ignored.some(({ kind }) => kind !== "not Kubernetes") && !problems.some(dropsInput))
  );
}

/** An answer would be about the base alone, and look like one about the files. */
export function noObjectsIn(name: string, { objects: { problems } }: Manifests): UserError {
  const causes = problems
    .slice(0, PROBLEMS_TOLD)
    .map(({ source, message }) => ` ${source ? `${formatSource(source)}: ` : ""}${message}`);
  return new UserError(
    `No Kubernetes object could be read from ${name}.${causes.join("")}`,
    "Give YAML or JSON manifests, as kubectl apply takes them. Charts and kustomizations take --render.",
  );
}

/** The manifests that are meant to lie over `under`. Paths must give some object. Text may be blank, as in an editor. */
export function* readInput(
  { input, defaultNamespace }: ManifestInput,
  under: ReadSource,
  ports: Ports,
): Steps<Manifests> {
  const namespace = defaultNamespace ?? under.namespace;
  if ("files" in input) return readManifests(input.files, namespace);
  const kubernetesVersion = under.base?.defaults ?? under.base?.snapshot.kubernetesVersion;
  const { files, ...around } = yield* resultOf(
    portOf(ports, "manifests")(input, { namespace: namespace ?? "default", kubernetesVersion }),
  );
  const manifests = readManifests(files, namespace, { ...around, planSide: input.planSide });
  // A chart may well render nothing.
  const mayBeEmpty =
    (input.mayBeEmpty ?? around.isOneOfSeveral) === true ||
    (files.every(({ lines }) => lines) && !manifests.objects.problems.some(dropsInput));
  if (hasKubernetesObjects(manifests) || mayBeEmpty) return manifests;
  throw noObjectsIn(input.paths.join(", "), manifests);
}
