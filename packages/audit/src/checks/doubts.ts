/** What keeps a check from being proved although nothing violates it. Only a doubt that bears on the very check counts. */
import { gapsOverClouds } from "@rolegraph/clouds";
import {
  allNamed,
  formatRef,
  type Gap,
  gapOf,
  Glob,
  hasUnknownGroups,
  hasUnknownMembers,
  joinWords,
  memoize,
  openGaps,
  type Policy,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { subjectAt } from "../escalations/vertex.ts";
import { idOf } from "../risks/risk-rule.ts";
import { violationsBeyond } from "./broken.ts";
import type { Check } from "./resolve.ts";
import { type SubjectPattern, SubjectSet } from "./subject-patterns.ts";
import { type Supposition, withUndescribedOperators, withUnknownRoles, withUnplacedBindings } from "./suppositions.ts";
import { type CheckEvaluation, CheckEvaluator, type RawViolation } from "./violations.ts";

const evaluatorOf = memoize((policy: Policy) => new CheckEvaluator(policy));

function isOpen(policy: Policy, name: string): boolean {
  return openGaps([gapOf("unknown-groups", "", { names: [name] })], policy.snapshot).length > 0;
}

/** The groups that any person may be in, unless rolegraph.yaml closes that doubt. */
export const groupsOfUnknownMembers = memoize((policy: Policy): readonly Subject[] =>
  allNamed(policy)
    .map(({ subject }) => subject)
    .filter((subject) => hasUnknownMembers(policy, subject) && isOpen(policy, `group:${subject.name}`)),
);

export function mayBeInAnyGroup(policy: Policy, user: Subject): boolean {
  return hasUnknownGroups(policy, user) && isOpen(policy, `user:${user.name}`);
}

/** `access` follows "which has". */
export function gapOverGroups(
  users: readonly string[],
  groups: readonly Subject[],
  access: string,
  source: Gap["source"],
): Gap {
  const names = joinWords(groups.map(formatRef), 3, "or");
  return gapOf(
    "unknown-groups",
    `No member list tells whether ${joinWords(users, 3, "or")} is in ${names}, which ${groups.length > 1 ? "have" : "has"} ${access}`,
    {
      source,
      hint: `Give the lists with --members FILE, or close the gap in rolegraph.yaml with group: ${groups[0]?.name ?? ""} or user: ${users[0] ?? ""}`,
      names: [...users.map((name) => `user:${name}`), ...groups.map(({ name }) => `group:${name}`)],
    },
  );
}

/** The names and patterns under `never` that take in a person whose groups nobody listed. */
const unlistedUsersOf = memoize(({ policy, check }: CheckEvaluation): string[] =>
  check.kind === "never"
    ? check.subjects.flatMap((pattern) => {
        if (pattern.kind !== "User") return [];
        if (mayBeInAnyGroup(policy, { kind: "User", name: pattern.name.instance() ?? "" })) return pattern.name.text;
        const set = new SubjectSet([pattern], policy);
        return [...set.known(), ...set.future()].some((each) => mayBeInAnyGroup(policy, each)) ? pattern.name.text : [];
      })
    : [],
);

/** The check, as if those people were in every group of unknown members. */
const withUnknownGroups = memoize((evaluation: CheckEvaluation): Check | undefined => {
  const groups = unlistedUsersOf(evaluation).length > 0 ? groupsOfUnknownMembers(evaluation.policy) : [];
  const patterns = groups.map(({ name }): SubjectPattern => ({ kind: "Group", name: new Glob(Glob.escape(name)) }));
  const { check } = evaluation;
  return patterns.length > 0 ? { ...check, subjects: [...check.subjects, ...patterns] } : undefined;
});

/** The violations that `possible` has and the real evaluation lacks. With `before`, only those that are new or wider. */
function possibleViolations(
  real: CheckEvaluation,
  possible: CheckEvaluation,
  before: CheckEvaluation | undefined,
): RawViolation[] {
  const violations = before ? violationsBeyond(possible, before) : possible.violations;
  return violationsBeyond({ ...possible, violations }, real);
}

function doubtsAboutGroups(evaluation: CheckEvaluation, before: CheckEvaluation | undefined): Gap[] {
  const decided = (side: CheckEvaluation): CheckEvaluation => {
    const check = withUnknownGroups(side);
    return check ? evaluatorOf(side.policy).decide(check) : side;
  };
  const users = unlistedUsersOf(evaluation);
  if (!withUnknownGroups(evaluation)) return [];
  const earlier = new Set(before && unlistedUsersOf(before));
  const isAsBefore = before && users.every((user) => earlier.has(user));
  const found = possibleViolations(evaluation, decided(evaluation), isAsBefore ? decided(before) : undefined);
  const source =
    found[0]?.matches[0]?.subjectBinding.binding.source ??
    found[0]?.firstSteps?.[0]?.capability?.subjectBinding?.binding.source;
  const groups = found.map(({ subject }) => subject);
  return groups.length > 0
    ? [gapOverGroups(users, groups, `the access that the check ${evaluation.check.name} forbids`, source)]
    : [];
}

/** The gaps of the supposed operators on the violations' ways. */
function gapsOfOperators(
  { ways }: CheckEvaluation,
  violations: readonly RawViolation[],
  operators: ReadonlyMap<string, Gap>,
): Gap[] {
  const used = new Set<Gap>();
  for (const { firstSteps = [] } of violations) {
    if (used.size === operators.size) break;
    for (const { capability } of ways?.edgesAlong(firstSteps) ?? []) {
      const gap = operators.get(capability?.outline.offer?.installation.description.name ?? "");
      if (gap) used.add(gap);
    }
  }
  return [...(used.size > 0 ? used : operators.values())];
}

/** The gaps of the supposed bindings that the violations rest on: a subject's own, or those of someone on its ways. */
function gapsOfBindings(
  { ways }: CheckEvaluation,
  violations: readonly RawViolation[],
  gaps: Supposition["gaps"],
): Gap[] {
  const ownOf = ({ matches, firstSteps = [] }: RawViolation): Gap[] =>
    [...matches, ...firstSteps.flatMap(({ capability }) => capability?.matches ?? [])].flatMap(
      ({ subjectBinding }) => gaps.get(subjectBinding.binding) ?? [],
    );
  const own = violations.map(ownOf);
  const borrowed = violations.flatMap(({ firstSteps = [] }, at) => (own[at]?.length ? [] : firstSteps));
  if (borrowed.length === 0) return own.flat();
  const passed = new Set<string>();
  for (const { to } of ways?.edgesAlong(borrowed) ?? []) {
    const subject = subjectAt(to);
    if (subject) passed.add(idOf(subject));
  }
  const others = [...gaps].flatMap(([{ subjects }, gap]) =>
    subjects.some((each) => passed.has(idOf(each))) ? gap : [],
  );
  return [...own.flat(), ...(others.length > 0 ? others : gaps.values())];
}

function doubtsUnder(
  suppose: (policy: Policy) => Supposition | undefined,
  widened: (side: CheckEvaluation) => Check | undefined,
  evaluation: CheckEvaluation,
  before: CheckEvaluation | undefined,
): Gap[] {
  const decided = (side: CheckEvaluation, { policy }: Pick<Supposition, "policy"> = side): CheckEvaluation =>
    evaluatorOf(policy).decide(widened(side) ?? side.check);
  const supposition = suppose(evaluation.policy);
  if (!supposition) return [];
  const [real, possible] = [widened(evaluation) ? decided(evaluation) : evaluation, decided(evaluation, supposition)];
  const violations = possibleViolations(real, possible, before && decided(before, suppose(before.policy)));
  if (violations.length === 0) return [];
  return supposition.operators
    ? gapsOfOperators(possible, violations, supposition.operators)
    : gapsOfBindings(possible, violations, supposition.gaps);
}

/** A cloud gives nothing to service accounts. */
function doubtsAboutClouds({ policy, check }: CheckEvaluation): readonly Gap[] {
  return check.kind === "only" || check.subjects.some(({ kind }) => kind !== "ServiceAccount")
    ? gapsOverClouds(policy)
    : [];
}

/** With `before`, the same check's evaluation before a change: only the doubts that the change brings or widens. */
export function doubtsOf(evaluation: CheckEvaluation, before?: CheckEvaluation): Gap[] {
  // More access cannot violate such a check.
  if (evaluation.check.kind === "must") return [];
  const aboutGroups = doubtsAboutGroups(evaluation, before);
  // Unknown groups and a supposition may violate a check only together. That needs no search if the groups do it alone.
  const widened = aboutGroups.length > 0 ? (): undefined => undefined : withUnknownGroups;
  const suppositions = [
    withUnknownRoles,
    ...(evaluation.check.spec.indirect ? [withUndescribedOperators] : []),
    (policy: Policy) => withUnplacedBindings(policy, evaluation),
  ];
  return unique([
    ...(before ? [] : doubtsAboutClouds(evaluation)),
    ...aboutGroups,
    ...suppositions.flatMap((suppose) => doubtsUnder(suppose, widened, evaluation, before)),
  ]);
}
