/** Says what was taken from a member list and what was ignored, since a misreading changes answers without any sign. */
import { count, joinWords, type Member, unique } from "@rolegraph/rbac";

export interface ReadList {
  readonly members: readonly Member[];
  readonly reading: string;
}

/** Without their folders, since the sentence may be shared. */
export function fileNames(files: readonly string[]): string {
  return joinWords(unique(files.map((file) => file.replace(/.*[\\/]/, ""))), 3);
}

export function countMembers(members: readonly Member[]): string {
  const [users, groups] = [new Set(members.map(({ name }) => name)), new Set(members.flatMap((each) => each.groups))];
  return `${count(users.size, "user")} in ${count(groups.size, "group")}`;
}

export function inactiveInWords(names: readonly string[]): string[] {
  const all = unique(names);
  return all.length > 0 ? [`Left out as not active: ${joinWords(all, 3)}.`] : [];
}
