/** An export may have several names for a user or a group. The bindings tell which of them the cluster uses. */
import { type Binding, getOrCreate, type Member, type MemberList } from "@rolegraph/rbac";

const namesOf = ({ name, otherNames = [] }: Member): string[] => [name, ...otherNames];

/** For each file, the place among its users' names that bindings name most often. An API server takes one claim for all. */
function placesOfNames(members: readonly Member[], users: ReadonlySet<string>): Map<string | undefined, number> {
  const bound = new Map<string | undefined, Set<string>[]>();
  for (const member of members) {
    const byPlace = getOrCreate(bound, member.source?.file, () => []);
    for (const [place, name] of namesOf(member).entries()) {
      const names = (byPlace[place] ??= new Set());
      if (users.has(name)) names.add(name);
    }
  }
  return new Map(
    Array.from(bound, ([file, byPlace]) => {
      const sizes = byPlace.map(({ size }) => size);
      return [file, sizes.indexOf(Math.max(...sizes))];
    }),
  );
}

export function withBoundNames(list: MemberList, bindings: readonly Binding[]): MemberList {
  if (!list.members.some(({ otherNames, otherGroups }) => otherNames ?? otherGroups)) return list;
  const subjects = [...bindings.flatMap((each) => each.subjects), ...(list.grants ?? []).map(({ subject }) => subject)];
  const bound = (wanted: string): Set<string> =>
    new Set(subjects.flatMap(({ kind, name }) => (kind === wanted ? name : [])));
  const [places, groups] = [placesOfNames(list.members, bound("User")), bound("Group")];
  const members = list.members.map((member): Member => {
    const { otherNames, otherGroups = [], ...rest } = member;
    const meant = otherGroups.filter(({ name }) => groups.has(name));
    const kept = rest.groups.filter((group) => !meant.some(({ replaces }) => replaces?.includes(group)));
    return {
      ...rest,
      name: namesOf(member)[places.get(member.source?.file) ?? 0] || member.name,
      groups: [...kept, ...meant.map(({ name }) => name)],
    };
  });
  return { ...list, members };
}
