import { objectsToYaml, writeSnapshotFile, type ManifestFile } from "@rolegraph/manifests";
import {
  type ApplyOptions,
  isRole,
  type ObjectRef,
  stepsOf,
  unfreezeAggregates,
  type RbacObject,
} from "@rolegraph/rbac";
import { type StateOrComparison, unwrap } from "./comparison.ts";
import { withoutMemberLists } from "./members.ts";
import type { State } from "./state.ts";

/**
 * A State as files for the editor. Roles and bindings become YAML. All else that a whole State holds goes into a snapshot
 * under them, so the answers stay the same until the YAML is edited. A slice gives plain manifests.
 */
export function draftFilesOf({ file }: State): ManifestFile[] {
  const snapshot = unfreezeAggregates(file.snapshot);
  // YAML cannot say that an aggregated role's rules were stored by a cluster.
  const isEditable = (object: RbacObject): boolean =>
    !object.builtIn && !(isRole(object) && object.stored && object.rules.length > 0);
  const yaml = objectsToYaml([...snapshot.roles, ...snapshot.bindings].filter(isEditable));
  if (file.slice !== undefined)
    return [{ name: "shared.yaml", text: `# Only the objects of a shared slice. Its source holds more.\n${yaml}` }];
  const [roles, bindings] = [
    snapshot.roles.filter((each) => !isEditable(each)),
    snapshot.bindings.filter((each) => !isEditable(each)),
  ];
  return [
    { name: "shared.yaml", text: yaml },
    { name: "shared-base.json", text: writeSnapshotFile({ ...file, snapshot: { ...snapshot, roles, bindings } }) },
  ];
}

interface ChangeFiles extends Omit<ApplyOptions, "method"> {
  readonly mode: ApplyOptions["method"] | "whole";
  readonly deletions: readonly ObjectRef[];
  readonly files: readonly ManifestFile[];
}

/** A change, or the whole State to compare with, as an editor holds one. */
export function draftOfChange(about: StateOrComparison): ChangeFiles {
  const { state, comparison } = unwrap(about);
  if (!comparison?.change) return { mode: "whole", deletions: [], files: draftFilesOf(state) };
  const { method: mode, deletions, removeExtraPermissions = false, removeExtraSubjects = false } = comparison.change;
  const text = objectsToYaml(stepsOf(comparison.change).flatMap(({ given }) => given ?? []));
  return { mode, deletions, removeExtraPermissions, removeExtraSubjects, files: [{ name: "shared.yaml", text }] };
}

export function snapshotTextOf({ file }: State, withMembers: boolean): string {
  return writeSnapshotFile(withMembers ? file : { ...file, snapshot: withoutMemberLists(file.snapshot) });
}
