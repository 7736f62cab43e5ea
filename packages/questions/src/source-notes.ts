/** What to tell about a source before any answer, in the words of the command's flags. */
import { gapsOverClouds } from "@rolegraph/clouds";
import {
  formatRef,
  formatUnbound,
  keyOf,
  Policy,
  type Subject,
  subjectsNamed,
  unboundAmong,
  userNameOf,
} from "@rolegraph/rbac";
import { notesOnMembers, readingsOfMembers, type State } from "@rolegraph/sources";

function flagFor(subject: Subject): string {
  return `${subject.kind === "Group" ? "--as-group" : "--as"} ${userNameOf(subject)}`;
}

/** Manifests that are meant for `kubectl apply -n` often name their namespace only in a binding's subjects. */
function notesOnPlacement({ snapshot: { serviceAccounts, bindings } }: Policy): string[] {
  const placed = new Map(
    serviceAccounts.filter(({ unplaced }) => unplaced).map(({ name, namespace }) => [name, namespace]),
  );
  if (placed.size === 0) return [];
  const defined = new Set(serviceAccounts.map(keyOf));
  const meant = bindings
    .flatMap(({ builtIn, subjects }) => (builtIn ? [] : subjects))
    .find((each) => each.kind === "ServiceAccount" && placed.has(each.name) && !defined.has(keyOf(each)));
  return meant?.namespace === undefined
    ? []
    : [
        `Objects without a namespace went to ${placed.get(meant.name) ?? ""}, and a binding expects ${formatRef(meant)}. If they belong there, add --default-namespace ${meant.namespace}.`,
      ];
}

/** A proof has a missing export among its gaps. */
export function notesOnSource(
  { policy }: State,
  identity: { user?: string; group?: readonly string[] },
  isProof = false,
): string[] {
  const unbound = unboundAmong(policy, subjectsNamed(identity)).map((each) => formatUnbound(each, flagFor));
  return [
    ...unbound,
    ...readingsOfMembers(policy),
    ...notesOnMembers(policy),
    ...(isProof ? [] : gapsOverClouds(policy)).map(({ reason, hint = "" }) => `${reason}. ${hint}`),
    ...notesOnPlacement(policy),
  ];
}
