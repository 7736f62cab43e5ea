/** The fewest edits that take away all the grants behind a violation. */
import {
  append,
  describeOrigin,
  describeRule,
  formatRef,
  getOrCreate,
  groupBy,
  keyOf,
  type Match,
  memoize,
  type ObjectRef,
  type Origin,
  type Policy,
  refOf,
  type Role,
  smallestCover,
  type SourceLocation,
  type Subject,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { isDefaultRule } from "../default-policy.ts";

/** Take `subject` out of the binding `object`, or narrow the rule at `index` of the role `object`. */
export interface CutEdit {
  readonly object: ObjectRef;
  readonly subject?: Subject;
  readonly index?: number;
  readonly source?: SourceLocation;
  readonly message: string;
}

/** A rule where it is written. One object stands for each, so that maps can tell them apart. */
const writtenRules = memoize((_: Role) => new Map<number, Origin>());

/** Undefined if one of the rules is Kubernetes' own, which the API server restores at every start. */
function editableOrigins(policy: Policy, { rules }: Match): Origin[] | undefined {
  const origins: Origin[] = [];
  for (const { rule, origins: own } of rules) {
    for (const origin of own) {
      if (isDefaultRule(policy, origin.role, rule)) return undefined;
      origins.push(getOrCreate(writtenRules(origin.role), origin.index, () => origin));
    }
  }
  return origins;
}

/**
 * Each grant ends if its subject leaves the binding or its rule is narrowed, so a cut is a vertex cover. `isShared` tells
 * the rules that somebody needs: of equally small cuts, one that leaves those alone is taken.
 */
export function smallestCut(
  policy: Policy,
  matches: readonly Match[],
  isShared: (origin: Origin) => boolean,
): CutEdit[] {
  const forced: SubjectBinding[] = [];
  const byBinding = new Map<SubjectBinding, Origin[]>();
  for (const same of groupBy(
    matches,
    ({ subjectBinding }) => `${keyOf(subjectBinding.binding)} ${keyOf(subjectBinding.subject)}`,
  ).values()) {
    const { subjectBinding } = same[0] as Match;
    const origins = editableOrigins(policy, { subjectBinding, rules: same.flatMap(({ rules }) => rules) });
    if (origins) byBinding.set(subjectBinding, unique(origins));
    else forced.push(subjectBinding);
  }
  const byRule = new Map<Origin, SubjectBinding[]>();
  for (const [subjectBinding, origins] of byBinding)
    for (const origin of origins) append(byRule, origin, subjectBinding);
  const mostRules = smallestCover(byRule);
  const mostBindings = mostRules.left.some(isShared)
    ? smallestCover(byBinding)
    : { left: mostRules.right, right: mostRules.left };

  return [
    ...[...forced, ...mostBindings.left].map(({ binding, subject }): CutEdit => {
      const message = binding.authorizer
        ? `Remove ${formatRef(binding)}`
        : binding.subjects.length > 1
          ? `Take ${formatRef(subject)} out of ${formatRef(binding)}`
          : `Delete ${formatRef(binding)}`;
      return { object: refOf(binding), subject, source: binding.source, message };
    }),
    ...mostBindings.right.map((origin): CutEdit => {
      const rule = origin.role.rules[origin.index];
      const message = `Narrow or remove rule ${origin.index + 1} of ${formatRef(origin.role)}${rule ? ` (${describeRule(rule, 4)})` : ""}`;
      return {
        object: refOf(origin.role),
        index: origin.index,
        source: describeOrigin(policy, origin).source,
        message,
      };
    }),
  ];
}
