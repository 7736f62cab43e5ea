import {
  allowsSomeName,
  compareRefs,
  count,
  describeOrigin,
  describeRule,
  formatRef,
  getOrCreate,
  type Grant,
  grantsOf,
  joinResource,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  refOf,
  roleRefOf,
  SEVERITIES,
  type Severity,
  type SourceLocation,
  type Subject,
  unique,
  type Workload,
} from "@rolegraph/rbac";
import { workloadsOf } from "../accounts.ts";
import { isBroad, isDefaultRule } from "../default-policy.ts";
import { type RiskRuleInfo, type SubjectRisk, titleOfRisk } from "./binding-rule.ts";
import type { HeldCapability } from "./held-capability.ts";
import { repairOf } from "./repair.ts";
import { mergeMatches } from "./scoped-permissions.ts";
import { RISK_RULES } from "./subject-risks.ts";

/** Up to this many subjects with one cause each get a result of their own. */
const MAX_UNFOLDED = 3;
const HOLDERS_SHOWN = 100;
const RULES_SHOWN = 20;
const WORDS_TOLD = 4;

export interface Risk extends Pick<RiskRuleInfo, "title" | "why" | "cis"> {
  readonly rule: string;
  readonly severity: Severity;
  /** In a folded result, the first of `subjects`. `grants` and `workloads` are its own. */
  readonly subject: Subject;
  /** Absent for cluster-wide. */
  readonly namespace?: string;
  readonly message: string;
  readonly condition?: string;
  readonly repair: string;
  /** The role in which the rule is written, or the binding. */
  readonly cause: ObjectRef & { readonly source?: SourceLocation };
  /** The first hundred subjects and scopes that have it for the same cause. */
  readonly subjects: readonly { readonly subject: Subject; readonly namespace?: string }[];
  readonly subjectCount: number;
  readonly workloads: readonly Workload[];
  readonly grants: readonly Grant[];
}

/** Broad groups before other subjects, and cluster-wide before one namespace. */
function reachOf({ subject, namespace }: SubjectRisk): number {
  return (namespace === undefined ? 0 : 3) + (isBroad(subject) ? 0 : 1);
}

/** Folds risks of one rule, cause and reach into one result each, the furthest-reaching first. */
export function groupRisks(subjectRisks: readonly SubjectRisk[]): (readonly SubjectRisk[])[] {
  const folds = new Map<RiskRuleInfo, Map<unknown, SubjectRisk[][]>>();
  for (const subjectRisk of subjectRisks) {
    const role = subjectRisk.capability?.origin ?? subjectRisk.subjectBinding.role;
    // Roles of one name in many namespaces come from one template.
    const byCause = getOrCreate(folds, subjectRisk.rule, () => new Map<unknown, SubjectRisk[][]>());
    const byReach = getOrCreate(byCause, role?.kind === "Role" ? role.name : role, () => []);
    (byReach[reachOf(subjectRisk) * 3 + SEVERITIES.indexOf(subjectRisk.severity)] ??= []).push(subjectRisk);
  }
  const results = [...folds.values()]
    .flatMap((byCause) => [...byCause.values()].flat())
    .flatMap((members) => {
      const subjects = new Set<Subject>();
      for (const { subject } of members) if (subjects.add(subject).size > MAX_UNFOLDED) return [members];
      return Array.from(subjects, (subject) => members.filter((each) => each.subject === subject));
    });
  return results.sort(({ 0: a, length: sizeOfA }, { 0: b, length: sizeOfB }) =>
    !a || !b
      ? 0
      : SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        reachOf(a) - reachOf(b) ||
        RISK_RULES.indexOf(a.rule) - RISK_RULES.indexOf(b.rule) ||
        sizeOfB - sizeOfA ||
        compareRefs(a.subject, b.subject),
  );
}

/** A long rule is told by its first few words, and those must be the ones that give the risk. */
function withDangerFirst(rule: PolicyRule, { permissions }: HeldCapability): PolicyRule {
  const given = permissions.filter((request) => allowsSomeName(rule, request));
  const ordered = (words: readonly string[], first: readonly string[]): readonly string[] =>
    words.length > WORDS_TOLD + 1 ? unique([...first.filter((word) => words.includes(word)), ...words]) : words;
  return {
    ...rule,
    verbs: ordered(
      rule.verbs,
      given.map(({ verb }) => verb),
    ),
    resources: rule.resources && ordered(rule.resources, given.map(joinResource)),
  };
}

export function describeRisk(policy: Policy, members: readonly SubjectRisk[]): Risk {
  const [first] = members;

  if (!first) throw new Error("A risk has no cause.");
  const { rule, severity, subject, namespace, cause: match, capability } = first;
  const [condition, matches] = [capability?.step.condition, [match, ...(capability?.matches ?? [])]];
  const { binding, role } = match.subjectBinding;
  const [effective] = match.rules;
  const written = capability && effective?.origins[0];
  // Kubernetes' own rules are as they should be: there the binding is the cause.
  const origin =
    written && !isDefaultRule(policy, written.role, effective.rule) ? describeOrigin(policy, written) : undefined;
  const subjectCount = new Set(members.map((each) => each.subject)).size;
  const namespaces = new Set(members.map((each) => each.namespace)).size;
  const where =
    namespace === undefined
      ? "cluster-wide"
      : namespaces > 1
        ? `in ${count(namespaces, "namespace")}`
        : `in ${namespace}`;
  const via = origin
    ? origin.name === role?.name
      ? ""
      : ` and the feeder ${origin.name}`
    : written && !binding.authorizer
      ? ` to ${formatRef(roleRefOf(binding))}`
      : "";
  const who = subjectCount > 1 ? `${count(subjectCount, "subject")} have` : `${formatRef(subject)} has`;
  const what = written
    ? describeRule(withDangerFirst(effective.rule, capability), WORDS_TOLD)
    : `${role ? "" : "the missing "}${formatRef(roleRefOf(binding))}`;
  const through = subjectCount > 1 || namespaces > 1 ? `bindings such as ${formatRef(binding)}` : formatRef(binding);

  return {
    rule: rule.name,
    severity,
    subject,
    namespace,
    title: members.every((each) => titleOfRisk(each) === titleOfRisk(first)) ? titleOfRisk(first) : rule.title,
    message: `${who} ${what} ${where}, through ${through}${via}.${capability?.outline.offer ? ` With that, ${subjectCount > 1 ? "they" : "it"} can ${capability.step.action}.` : ""}`,
    why: rule.why,
    condition,
    cis: rule.cis,
    repair: repairOf(policy, first, subjectCount),
    cause: origin
      ? { ...refOf(origin), source: origin.source ?? binding.source }
      : { ...refOf(binding), source: binding.source },
    subjects: members.slice(0, HOLDERS_SHOWN).map((each) => ({ subject: each.subject, namespace: each.namespace })),
    subjectCount,
    workloads: workloadsOf(policy, subject),
    grants: grantsOf(
      policy,
      mergeMatches(matches).map(({ subjectBinding, rules }) => ({
        subjectBinding,
        rules: rules.slice(0, RULES_SHOWN),
      })),
    ),
  };
}
