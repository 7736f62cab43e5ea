/** Whoever is in a group is in the groups that hold it. */
import { count, getOrCreate, UserError } from "@rolegraph/rbac";

const MAX_LEVELS = 100;
const MAX_INHERITED = 5_000_000;

/** Gives a function from a group to itself and all groups above it. Groups may hold each other. */
export function nestingOf<Group>(
  parents: ReadonlyMap<Group, readonly Group[]>,
  file: string,
): (group: Group) => readonly Group[] {
  const known = new Map<Group, Group[]>();
  const refuse = (limit: string): never => {
    throw new UserError(`${file}: the groups ${limit}.`, "Export each user with all groups, nested ones included.");
  };
  let inherited = 0;
  const above = (group: Group): Group[] => {
    const levels = new Map([[group, 0]]);
    for (const [each, level] of levels) {
      if (level > MAX_LEVELS) refuse(`nest deeper than the limit of ${count(MAX_LEVELS, "level")}`);
      for (const parent of parents.get(each) ?? []) if (!levels.has(parent)) levels.set(parent, level + 1);
    }
    return [...levels.keys()];
  };
  return (group) => {
    const all = getOrCreate(known, group, () => above(group));
    if ((inherited += all.length - 1) > MAX_INHERITED)
      refuse(`pass on more than the limit of ${count(MAX_INHERITED, "membership")} by nesting`);
    return all;
  };
}
