/** Folds the paths that differ only in whose they are and in which namespace they start. */
import { formatRef, groupBy, memoize, type Policy } from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import { describePath, edgesOf, type Escalation, type Path } from "./paths.ts";
import { subjectAt } from "./vertex.ts";

/** Up to this many subjects with one path each get a result of their own. */
const MAX_UNFOLDED = 20;
const SUBJECTS_SHOWN = 100;

/** Names from one template differ in their numbers, and in their namespace. */
function lookOf(path: Path): string {
  let home: string | undefined;
  const plain = (name = ""): string => (home === undefined ? name : name.replaceAll(home, "*")).replace(/\d+/g, "#");
  const steps = edgesOf(path).map(({ capability, to }) => {
    home ??= capability?.confinedTo;
    const next = subjectAt(to);
    const step = capability && [
      capability.riskRule.name,
      capability.outline.index,
      capability.isConditional,
      plain(capability.subjectBinding?.binding.roleRef.name),
    ];
    return [step, next && (next.namespace === home ? plain(next.name) : formatRef(next))].join();
  });
  return [path.target, isBroad(path.subject) && path.subject.name, ...steps].join("\n");
}

/** Keeps the order: a fold stands where its first path does. Those who hold the target already are never folded. */
export const foldPaths = memoize((paths: readonly Path[]): readonly (readonly Path[])[] => {
  const alike =
    paths.length > MAX_UNFOLDED
      ? [
          ...groupBy(
            paths.filter(({ length }) => length > 0),
            lookOf,
          ).values(),
        ].filter(({ length }) => length > MAX_UNFOLDED)
      : [];
  const [folds, folded] = [new Map(alike.map((same) => [same[0], same])), new Set(alike.flat())];
  return paths.flatMap((path) => (folds.has(path) ? [folds.get(path) ?? []] : folded.has(path) ? [] : [[path]]));
});

export function describeFold(policy: Policy, paths: readonly Path[]): Escalation {
  const first = describePath(policy, paths[0] as Path);
  return paths.length > 1
    ? { ...first, subjects: paths.slice(0, SUBJECTS_SHOWN).map(({ subject }) => subject), subjectCount: paths.length }
    : first;
}
