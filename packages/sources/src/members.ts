/** Member lists as part of a source. They are personal data, so whatever leaves the machine goes without them by default. */
import { MEMBERS_PROBLEM, type SnapshotFile } from "@rolegraph/manifests";
import {
  accessPoliciesOf,
  allAccessPolicies,
  allNamed,
  appliesIn,
  describeAccessPolicy,
  EMPTY_SNAPSHOT,
  type Gap,
  gapOf,
  hasMemberLists,
  joinWords,
  knownGroups,
  knownMembers,
  memoize,
  overlay,
  Policy,
  type Snapshot,
  subjectOfUser,
  unique,
} from "@rolegraph/rbac";

const LEFT_OUT: Gap = gapOf("members", "The sender left out who is in which group");

export function withMemberLists(file: SnapshotFile, members: Snapshot | undefined): SnapshotFile {
  if (!members) return file;

  const gaps = file.snapshot.gaps.filter(({ type }) => type !== "members");
  return { ...file, snapshot: overlay({ ...file.snapshot, gaps }, members) };
}

/** The lists alone, to lay over another snapshot. */
export function memberListsOf({ groups, memberLists, problems }: Snapshot): Snapshot {
  return { ...EMPTY_SNAPSHOT, groups, memberLists, problems: problems.filter(({ code }) => code === MEMBERS_PROBLEM) };
}

/** A gap takes the place of the lists, so that no answer that rested on them passes for whole. */
export function withoutMemberLists(snapshot: Snapshot, reason = LEFT_OUT.reason): Snapshot {
  if (!hasMemberLists(snapshot)) return snapshot;
  const { groups, memberLists, ...rest } = snapshot;
  return {
    ...rest,
    gaps: [...rest.gaps, { ...LEFT_OUT, reason }],
    problems: rest.problems.filter(({ code }) => code !== MEMBERS_PROBLEM),
  };
}

export const MEMBERS_LEFT_OUT: Snapshot = { ...EMPTY_SNAPSHOT, gaps: [LEFT_OUT] };

/** What may give a person more than the State shows, in a namespace or, without one, cluster-wide. */
export function gapsOverUser(policy: Policy, user: string | undefined, namespace: string | undefined): Gap[] {
  const { gaps, memberLists } = policy.snapshot;
  if (user === undefined || (gaps.length === 0 && !memberLists)) return [];
  // A viewer's groups are known from their sign-in.
  const needsLists = subjectOfUser(user).kind === "User" && user !== policy.snapshot.viewer?.user;
  const outside = accessPoliciesOf(policy, user).filter((each) => appliesIn(each, namespace));
  return [
    ...(needsLists ? gaps.filter(({ type }) => type === "members") : []),
    ...outside.map((each) => gapOf("access-policy", describeAccessPolicy(user, each))),
  ];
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
  const outside = unique(allAccessPolicies(policy).map(({ user }) => user));
  return outside.length === 0
    ? notes
    : [
        ...notes,
        `EKS access policies give ${joinWords(outside, 3)} access outside RBAC. Rolegraph names those policies, and does not judge them.`,
      ];
});
