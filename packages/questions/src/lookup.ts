import { hidesInput } from "@rolegraph/manifests";
import {
  closest,
  closestName,
  formatGap,
  formatRef,
  gapOver,
  UserError,
  type ObjectRef,
  type Policy,
  type Role,
} from "@rolegraph/rbac";

/** The error for an absent role or binding, which says "there is no" only if the object could have been read. */
export function notFound(policy: Policy, ref: ObjectRef, hint: string): UserError {
  const gap = gapOver(policy, `${ref.kind.toLowerCase()}s`, ref.namespace);
  if (gap)
    return new UserError(
      `${formatRef(ref)} may exist, but ${formatGap(gap)}.`,
      `Ask for permission to list ${gap.resource}.`,
      "not-found",
    );
  const isUnread = policy.snapshot.problems.some(hidesInput);
  return new UserError(
    `There is no ${formatRef(ref)}${isUnread ? " in the part of the input that could be read" : ""}.`,
    hint,
    "not-found",
  );
}

export function findRole(policy: Policy, { role: name, namespace }: { role: string; namespace?: string }): Role {
  const role = policy.role(name, namespace);
  if (role) return role;
  const { roles } = policy.snapshot;
  const spelling = roles.some((each) => each.name === name) ? name : closestName(name, roles);
  const meant = roles.find((each) => each.name === spelling);
  const hint = meant ? `Did you mean ${formatRef(meant)}?` : "Check the name in the list of roles.";
  throw notFound(policy, { kind: namespace === undefined ? "ClusterRole" : "Role", name, namespace }, hint);
}

/** A misspelt name in a filter would silently filter nothing. */
export function checkNames(given: readonly string[], known: readonly { name: string }[], noun: string): void {
  const names = known.map(({ name }) => name);
  const stray = given.find((name) => !names.includes(name));
  if (stray === undefined) return;
  const meant = closest(stray, names);
  throw new UserError(
    `There is no ${noun} "${stray}".`,
    meant ? `Did you mean ${meant}?` : `Choose from: ${names.join(", ")}.`,
  );
}
