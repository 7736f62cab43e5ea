/** The one place that pairs two sides. Whatever the sides are not meant to differ in is the same on both. */
import { nearestDefaults } from "@rolegraph/defaults";
import { GIVEN_LIST, type SnapshotFile } from "@rolegraph/manifests";
import { EMPTY_SNAPSHOT, gapOf, UserError } from "@rolegraph/rbac";
import type { Ports, Steps } from "./ports.ts";
import { hasKubernetesObjects, noObjectsIn, readInput } from "./read-input.ts";
import type { ManifestInput, ReadSource } from "./source.ts";
import { defaultsBase, type State } from "./state.ts";

/** Manifests lie over the same base as the first side's, and otherwise over the defaults of its version. */
function baseLike({ base, manifests }: ReadSource, { file }: State, version?: string): SnapshotFile | undefined {
  if (version !== undefined) return defaultsBase(version);
  if (manifests && !manifests.base) return base;
  return defaultsBase(file.defaults ?? nearestDefaults(file.snapshot.kubernetesVersion));
}

export function* withOtherManifests(
  first: ReadSource,
  state: State,
  other: ManifestInput & { readonly defaults?: string },
  ports: Ports,
): Steps<ReadSource> {
  const under = { ...first, name: undefined, base: baseLike(first, state, other.defaults), notes: [] };
  const manifests = yield* readInput(other, under, ports);
  const { input } = other;
  // One side of a change may be empty. If both are, the path is wrong.
  if (
    "paths" in input &&
    input.mayBeEmpty &&
    input.context === undefined &&
    ![first.manifests, manifests].some((each) => each && hasKubernetesObjects(each))
  )
    throw noObjectsIn(`${input.paths.join(", ")}, before or after the change`, manifests);
  // A snapshot that a change slips in among manifests would decide what the roles that they bind allow.
  const isMixed = manifests.base !== undefined && manifests.read.length > 0 && "paths" in input && input.mayBeEmpty;
  if (!isMixed || JSON.stringify(manifests.base) === JSON.stringify(first.manifests?.base))
    return { ...under, manifests };
  const hint = "Keep the snapshot out of the manifests' folder, and name it with --base.";
  const gap = gapOf("conflict", "the change adds or edits a snapshot among the manifests, which replaces their base", {
    hint,
  });
  return {
    ...under,
    manifests: { ...manifests, objects: { ...manifests.objects, gaps: [...manifests.objects.gaps, gap] } },
  };
}

export function withOtherDefaults(first: ReadSource, { file }: State, defaults: string): ReadSource {
  if (file.defaults === undefined)
    throw new UserError("These objects lie over no version's defaults.", "Give manifests, without --no-defaults.");
  return { base: { ...file, defaults }, namespace: first.namespace, notes: [] };
}

/** Member lists that were given beside the objects hold for both sides, unless the second has its own. */
export function withSameMembers(first: ReadSource, { file }: State, second: ReadSource): ReadSource {
  if (second.members) return second;
  if (first.members) return { ...second, members: first.members };
  const memberLists = file.snapshot.memberLists?.filter(({ name }) => name === GIVEN_LIST) ?? [];
  const hasOwn = [second.manifests?.objects, (second.manifests?.base ?? second.base)?.snapshot].some(
    (each) => each?.memberLists,
  );
  return memberLists.length === 0 || hasOwn ? second : { ...second, members: { ...EMPTY_SNAPSHOT, memberLists } };
}
