import { dropsInput, type Manifests, readManifests } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { readFiles, type Reading } from "./files.ts";
import type { SourceOptions } from "./options.ts";
import { reportProblems } from "./output/problems.ts";

/** Fails if nothing at all could be read: an answer would then be about the defaults alone, and look like one about the files. */
export async function manifestsAt(paths: readonly string[], reading: Reading): Promise<Manifests> {
  const files = await readFiles(paths, reading);
  const manifests = readManifests(files, reading.namespace);
  const { read, ignored, base, objects } = manifests;
  const recognised = read.length > 0 || base !== undefined || objects.problems.some(({ object }) => object);
  const onlyOtherKinds = ignored.some(({ kind }) => kind !== "not Kubernetes") && !objects.problems.some(dropsInput);
  // A chart may well render nothing, and one side of a change may be empty.
  const isRightlyEmpty =
    (reading.mayBeEmpty === true || files.every(({ lines }) => lines)) && !objects.problems.some(dropsInput);
  if (recognised || onlyOtherKinds || isRightlyEmpty) return manifests;
  reportProblems(objects.problems.map((problem) => ({ ...problem, severity: "warning" })));
  throw new UserError(
    `No Kubernetes object could be read from ${paths.join(", ")}.`,
    "Give YAML or JSON manifests, as kubectl apply takes them.",
  );
}

/** How the flags say that manifests are to be read. */
export function readingOf(
  { render, kustomize, values, release, defaults, revision, mayBeEmpty }: SourceOptions,
  namespace: string,
): Reading {
  if ((values ?? release) !== undefined && !render)
    throw new UserError("--values and --release are for charts, which are built only on request.", "Add --render.");
  return {
    render,
    kustomize,
    values,
    release,
    revision,
    mayBeEmpty,
    namespace,
    kubernetesVersion: defaults || undefined,
  };
}
