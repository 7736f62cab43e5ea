import { dropsInput, readManifests, type Manifests } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { readFiles } from "./files.ts";
import { reportProblems } from "./output/problems.ts";

/** Fails if nothing at all could be read: an answer would then be about the defaults alone, and look like one about the files. */
export async function manifestsAt(paths: readonly string[], defaultNamespace: string): Promise<Manifests> {
  const manifests = readManifests(await readFiles(paths), defaultNamespace);
  const { read, ignored, base, objects } = manifests;
  const recognised = read.length > 0 || base !== undefined || objects.problems.some(({ object }) => object);
  const onlyOtherKinds = ignored.some(({ kind }) => kind !== "not Kubernetes") && !objects.problems.some(dropsInput);
  if (recognised || onlyOtherKinds) return manifests;
  reportProblems(objects.problems.map((problem) => ({ ...problem, severity: "warning" })));
  throw new UserError(
    `No Kubernetes object could be read from ${paths.join(", ")}.`,
    "Give YAML or JSON manifests, as kubectl apply takes them.",
  );
}
