/** Member lists as part of a source. They are personal data, so whatever leaves the machine goes without them by default. */
import { withBoundNames } from "./member-names.ts";
import { unjudgedGapOf, withoutCloudAccess } from "@rolegraph/clouds";
import { MEMBERS_PROBLEM, type SnapshotFile } from "@rolegraph/manifests";
import {
  allNamed,
  type Binding,
  bindingsFor,
  EMPTY_SNAPSHOT,
  type Gap,
  gapOf,
  hasMemberLists,
  type Identity,
  knownGroups,
  knownMembers,
  mappingsWithPath,
  memoize,
  openGaps,
  overlay,
  Policy,
  type Snapshot,
  subjectOfUser,
} from "@rolegraph/rbac";

const LEFT_OUT: Gap = gapOf("members", "The sender left out who is in which group");

/** `later` are the bindings that will be laid over the result. */
export function withMemberLists(
  file: SnapshotFile,
  members: Snapshot | undefined,
  later: readonly Binding[] = [],
): SnapshotFile {
  if (!members) return file;

  const gaps = file.snapshot.gaps.filter(({ type }) => type !== "members");
  const memberLists = members.memberLists?.map((list) => withBoundNames(list, [...file.snapshot.bindings, ...later]));
  return { ...file, snapshot: overlay({ ...file.snapshot, gaps }, { ...members, memberLists }) };
}

/** The lists alone, to lay over another snapshot. */
export function memberListsOf({ groups, memberLists, problems }: Snapshot): Snapshot {
  return { ...EMPTY_SNAPSHOT, groups, memberLists, problems: problems.filter(({ code }) => code === MEMBERS_PROBLEM) };
}

/** A gap takes the place of the lists, so that no answer that rested on them passes for whole. */
export function withoutMemberLists(snapshot: Snapshot, reason = LEFT_OUT.reason): Snapshot {
  if (!hasMemberLists(snapshot)) return snapshot;
  const { groups, memberLists, ...rest } = withoutCloudAccess(snapshot);
  return {
    ...rest,
    gaps: [...rest.gaps, { ...LEFT_OUT, reason }],
    problems: rest.problems.filter(({ code }) => code !== MEMBERS_PROBLEM),
  };
}

export const MEMBERS_LEFT_OUT: Snapshot = { ...EMPTY_SNAPSHOT, gaps: [LEFT_OUT] };

/** What may give a person more than the State shows, in a namespace or, without one, cluster-wide. */
export function gapsOverUser(policy: Policy, identity: Identity, namespace: string | undefined): Gap[] {
  const [{ gaps, memberLists, viewer }, { user }] = [policy.snapshot, identity];
  if (gaps.length === 0 && !memberLists) return [];
  // A viewer's groups are known from their sign-in.
  const needsLists = user !== undefined && subjectOfUser(user).kind === "User" && user !== viewer?.user;
  const unjudged = bindingsFor(policy, identity, namespace).flatMap(({ binding, role }) =>
    binding.authorizer && !role ? unjudgedGapOf(binding) : [],
  );
  return [...(needsLists ? gaps.filter(({ type }) => type === "members") : []), ...openGaps(unjudged, policy.snapshot)];
}

function looksOf(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[.,;\s]+$/, "");
}

/** A list whose names differ from the bindings' by a prefix or in spelling gives nobody anything, which must not pass unnoticed. */
export const notesOnMembers = memoize((policy: Policy): readonly string[] => {
  if (!hasMemberLists(policy.snapshot)) return [];
  const named = allNamed(policy).map(({ subject }) => subject);
  const notes = (
    [
      ["Group", knownGroups(policy)],
      ["User", knownMembers(policy)],
    ] as const
  ).flatMap(([kind, names]) => {
    const listed = new Set(names);
    const bound = new Set(named.flatMap((each) => (each.kind === kind ? each.name : [])));
    const unbound = new Map([...listed].filter((name) => !bound.has(name)).map((name) => [looksOf(name), name]));
    for (const name of unbound.size > 0 ? bound : []) {
      if (name.startsWith("system:")) continue;
      const prefix = /^.*[:#]/.exec(name)?.[0] ?? "";
      const [alike, bare] = [name, name.slice(prefix.length)].map((each) => unbound.get(looksOf(each)));
      const lead = `A member list has the ${kind.toLowerCase()} "${alike ?? bare ?? ""}", and a binding names "${name}".`;
      if (alike !== undefined) return `${lead} To Kubernetes those are two names.`;
      if (bare !== undefined && !listed.has(name))
        return `${lead} If they are the same, set the ${kind.toLowerCase()} prefix to ${prefix} (--${kind.toLowerCase()}-prefix).`;
    }
    return [];
  });
  return [
    ...notes,
    ...mappingsWithPath(policy)
      .slice(0, 3)
      .map(({ message }) => message),
  ];
});

/** What was taken from the files that were given as member lists, and what was ignored. */
export function readingsOfMembers({ snapshot: { memberLists = [] } }: Policy): string[] {
  return memberLists.flatMap(({ readings = [] }) => readings);
}
