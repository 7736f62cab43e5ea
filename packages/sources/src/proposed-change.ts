import type { Manifests } from "@rolegraph/manifests";
import {
  type Change,
  closestName,
  formatRef,
  keyOf,
  type ObjectRef,
  parseRef,
  type Policy,
  qualifiedName,
  UserError,
} from "@rolegraph/rbac";
import { changeOf } from "./comparison.ts";
import type { ProposedChange } from "./source.ts";
import type { State } from "./state.ts";

/** Deleting nothing changes nothing, which would read as "safe to delete". */
function requireExisting({ snapshot }: Policy, ref: ObjectRef): void {
  const objects = [...snapshot.roles, ...snapshot.bindings].filter(({ authorizer }) => !authorizer);
  const named = (name: string | undefined): ObjectRef[] => objects.filter((each) => each.name === name);
  const namesakes = named(ref.name);
  if (namesakes.some((each) => keyOf(each) === keyOf(ref))) return;
  const [meant] =
    namesakes.length > 0
      ? [...namesakes.filter(({ kind }) => kind === ref.kind), ...namesakes]
      : named(closestName(ref.name, objects));
  throw new UserError(
    `No ${formatRef(ref)} was read, so it cannot be deleted.`,
    meant ? `Did you mean ${meant.kind.toLowerCase()}/${qualifiedName(meant)}?` : "Check its kind, namespace and name.",
  );
}

/** The engine's form of a change whose manifests are read already. */
export function proposedChange(
  { policy }: State,
  manifests: Manifests | undefined,
  { method = "apply", removeExtraPermissions, removeExtraSubjects, deletions = [], defaultNamespace }: ProposedChange,
): Change {
  if (manifests?.base)
    throw new UserError("A snapshot is a whole state, not a change.", "Compare with it: rolegraph diff --to FILE");
  const refs = deletions.map((each) => (typeof each === "string" ? parseRef(each, defaultNamespace) : each));
  const change = changeOf(manifests, { method, removeExtraPermissions, removeExtraSubjects }, refs);
  for (const [index, ref] of refs.entries()) if (typeof deletions[index] === "string") requireExisting(policy, ref);
  return change;
}
