import { objectsToYaml, writeSnapshotFile, type ManifestFile } from "@rolegraph/manifests";
import {
  type ApplyOptions,
  gapOf,
  isRole,
  type ObjectRef,
  type RbacObject,
  type Snapshot,
  stepsOf,
  unfreezeAggregates,
} from "@rolegraph/rbac";
import { type StateOrComparison, unwrap } from "./comparison.ts";
import { withoutMemberLists } from "./members.ts";
import { gapsOfText, type State } from "./state.ts";

const IN_A_SLICE = gapOf("slice", "these objects come from a slice, whose source holds more");

/**
 * A State as files for the editor. Roles and bindings become YAML. What YAML cannot say goes into
 * a snapshot under them, so the answers stay the same until the YAML is edited.
 */
export function draftFilesOf({ file }: State): ManifestFile[] {
  const { slice, covers, ...whole } = file;
  const snapshot = unfreezeAggregates(file.snapshot);
  // YAML cannot say that an aggregated role's rules were stored by a cluster.
  const isEditable = (object: RbacObject): boolean =>
    !object.builtIn && !(isRole(object) && ((object.stored && object.rules.length > 0) || object.incomplete));
  const rest: Snapshot = {
    ...snapshot,
    roles: snapshot.roles.filter((each) => !isEditable(each)),
    bindings: snapshot.bindings.filter((each) => !isEditable(each)),
    // The sender's text is not here to be mended. That a part of it was left out stays true.
    problems: [],
    gaps: [...snapshot.gaps, ...gapsOfText(snapshot), ...(slice === undefined ? [] : [IN_A_SLICE])],
  };
  const yaml = objectsToYaml([...snapshot.roles, ...snapshot.bindings].filter(isEditable));
  const isPlain = Object.values(rest).every((value) => !value || (Array.isArray(value) && value.length === 0));
  return [
    { name: "shared.yaml", text: yaml },
    ...(isPlain ? [] : [{ name: "shared-base.json", text: writeSnapshotFile({ ...whole, snapshot: rest }) }]),
  ];
}

/** Where an object that is added to the draft most likely belongs: the namespace of all the others, if they have one. */
export function usualNamespaceOf({ file: { snapshot } }: State): string {
  const [only, other] = new Set([...snapshot.roles, ...snapshot.bindings].flatMap(({ namespace }) => namespace ?? []));
  return other === undefined ? (only ?? "default") : "default";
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
