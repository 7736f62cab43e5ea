/** Which gaps a change touches. One that is the same on both sides says nothing about the change, and fails nobody. */
import {
  type Gap,
  groupBy,
  isSameList,
  joinWords,
  keyOf,
  memoize,
  type PolicyRule,
  type Problem,
  type Role,
  uncovered,
} from "@rolegraph/rbac";
import type { Comparison } from "./comparison.ts";
import { inputGaps, type State } from "./state.ts";

/** The items of `own` that `other` lacks. Two equal items need two. */
export function surplus<Item>(
  own: readonly Item[],
  other: readonly Item[],
  keyFor: (item: Item) => string | undefined,
): Item[] {
  const theirs = groupBy(other, keyFor);
  return own.filter((item) => keyFor(item) === undefined || theirs.get(keyFor(item))?.pop() === undefined);
}

export interface ChangedGaps {
  readonly touched: readonly Gap[];
  readonly unchanged: number;
}

/** A gap keeps its names, or else its file, while its content changes. */
function isSameThing(one: Gap, other: Gap): boolean {
  if (one.type !== other.type) return false;
  if (one.names && other.names) return isSameList(one.names, other.names) || one.names[0] === other.names[0];
  const [file = "", otherFile = ""] = [one.source?.file, other.source?.file];
  return file.split(/[:/]/).at(-1) === otherFile.split(/[:/]/).at(-1);
}

function rolesThatGain({ before, after }: Comparison, names: ReadonlySet<string>): Set<string> {
  const rulesIn = ({ policy }: State, { name, variantOf = name, namespace }: Role): PolicyRule[] => {
    const role = policy.role(name, namespace) ?? policy.role(variantOf, namespace);
    return role ? policy.rulesOf(role).map(({ rule }) => rule) : [];
  };
  const gains = (role: Role): boolean => uncovered(rulesIn(after, role), rulesIn(before, role)).length > 0;
  return new Set(
    after.policy.snapshot.roles.flatMap((role) =>
      names.has(role.variantOf ?? role.name) && gains(role) ? (role.variantOf ?? role.name) : [],
    ),
  );
}

/** A gap without a digest cannot be compared, so it counts as touched. */
export const changedGapsOf = memoize((comparison: Comparison): ChangedGaps => {
  const [before, after] = [inputGaps(comparison.before), inputGaps(comparison.after)];
  const [added, removed] = [
    surplus(after, before, ({ digest }) => digest),
    surplus(before, after, ({ digest }) => digest),
  ];
  const gone = new Set(removed);
  const changed = added.map((gap): Gap => {
    const earlier = [...gone].find((each) => isSameThing(each, gap));
    if (earlier) gone.delete(earlier);
    return gap.digest === undefined ? gap : { ...gap, change: earlier ? "changed" : "new" };
  });
  const isAdded = new Set(added);
  const same = after.filter((gap) => !isAdded.has(gap));
  // What was not analysed may bind a role that it names, and so pass on all that the role gains.
  const gaining = rolesThatGain(comparison, new Set(same.flatMap(({ roles = [] }) => roles)));
  const referring = same.flatMap((gap): Gap | [] => {
    const roles = gap.roles?.filter((name) => gaining.has(name)) ?? [];
    const reason = `${gap.reason}, and it names ${joinWords(roles, 3)}, to which the change adds permissions`;
    return roles.length > 0 ? { ...gap, reason, change: "referred" } : [];
  });
  return {
    touched: [
      ...changed,
      ...referring,
      ...[...gone].map((gap): Gap => (gap.digest === undefined ? gap : { ...gap, change: "gone" })),
    ],
    unchanged: same.length - referring.length,
  };
});

/** The problems of the second side that the first does not have, wherever they have moved. */
export const newProblemsOf = memoize(({ before, after }: Comparison): Problem[] =>
  surplus(after.policy.snapshot.problems, before.policy.snapshot.problems, ({ code, object, message }) =>
    code === "duplicate-object" && object ? keyOf(object) : message,
  ),
);
