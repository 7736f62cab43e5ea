/** The few edits to start with. */
import {
  count,
  groupBy,
  isUnlisted,
  joinWords,
  keyOf,
  type ObjectRef,
  Policy,
  qualifiedName,
  refOf,
  type Severity,
  type SourceLocation,
  type Subject,
  uncapitalized,
} from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import type { ChokePoint } from "../escalations/choke-points.ts";
import { edgesOf } from "../escalations/paths.ts";
import { mainRepairOf } from "../risks/repair.ts";
import { ADMIN } from "../risks/risk-rule.ts";
import { describeRisk } from "../risks/risks.ts";
import { sentenceOfTriage, type SubjectTriage, type TriageGroup } from "./triage.ts";

const FIXES = 5;

export interface FirstFix {
  readonly severity: Severity;
  /** Who or what is at fault. Then what is wrong with it, and what to do, each in a sentence. */
  readonly culprit: ObjectRef;
  readonly problem: string;
  readonly action: string;
  /** What to edit. With `cut`, removing it, or its rule at `index`, is the whole fix. */
  readonly object: ObjectRef & { readonly source?: SourceLocation };
  readonly index?: number;
  readonly cut: boolean;
  readonly subject: Subject;
}

/** A team that is plainly bound to cluster-admin, or people who hold one of Kubernetes' roles in namespaces and get no further. */
function isLikelyMeant(policy: Policy, { subject, unorderedRisks: risks, paths }: SubjectTriage): boolean {
  if (subject.kind === "ServiceAccount" || isBroad(subject) || isUnlisted(policy, subject)) return false;
  if (risks.some(({ rule }) => rule.coversAll)) return subject.kind === "Group";
  return (
    !paths.some(({ target }) => target === ADMIN) &&
    risks.every(({ namespace, subjectBinding }) => namespace !== undefined && subjectBinding.role?.builtIn)
  );
}

function fixOfChokePoint({ object, index, action, count: total, subjects }: ChokePoint): FirstFix {
  return {
    severity: "error",
    culprit: refOf(object),
    problem: `${index === undefined ? "Is" : "Has a rule that is"} the only way to cluster-admin for ${count(total, "subject")}, such as ${joinWords(subjects.slice(0, 2).map(qualifiedName))}.`,
    action: `${action}.`,
    object,
    index,
    cut: true,
    subject: subjects[0] as Subject,
  };
}

/**
 * First the choke points that close a way to cluster-admin for several subjects, then the worst risk of each group.
 * What is most likely meant comes last.
 */
export function firstFixes(
  policy: Policy,
  groups: readonly TriageGroup[],
  chokePoints: readonly ChokePoint[],
): FirstFix[] {
  const [fixes, covered] = [new Map<string, FirstFix>(), new Set<string>()];
  for (const point of chokePoints) {
    if (point.indirect === 0 || point.count < 2 || point.subjects.some((each) => covered.has(keyOf(each)))) continue;
    fixes.set(keyOf(point.object), fixOfChokePoint(point));
    for (const subject of point.subjects) covered.add(keyOf(subject));
  }
  const byIntent = groupBy(groups, ({ subjects }) => subjects.every((each) => isLikelyMeant(policy, each)));
  for (const { subjects } of [...(byIntent.get(false) ?? []), ...(byIntent.get(true) ?? [])]) {
    if (fixes.size >= FIXES) break;
    const isOpen = ({ subject, unorderedRisks }: SubjectTriage): boolean =>
      unorderedRisks.length > 0 && !covered.has(keyOf(subject));
    const worst = subjects.find((each) => isOpen(each) && !isLikelyMeant(policy, each)) ?? subjects.find(isOpen);
    // The step that leads to cluster-admin matters more than a risk that leads nowhere.
    const toAdmin = worst?.paths.find(({ target }) => target === ADMIN);
    const step = toAdmin && edgesOf(toAdmin)[0]?.capability;
    const risk = worst?.risks.find(({ capability }) => step && capability === step) ?? worst?.risks[0];
    if (!worst || !risk) continue;
    const [{ cause: object }, action] = [describeRisk(policy, [risk]), mainRepairOf(policy, risk, 1)];
    const sentence = sentenceOfTriage({ paths: worst.paths, risks: [risk] });
    const problem = isUnlisted(policy, worst.subject)
      ? `Is in no member list, and ${uncapitalized(sentence)}`
      : sentence;
    if (!fixes.has(keyOf(object)))
      fixes.set(keyOf(object), {
        severity: worst.severity,
        culprit: worst.subject,
        problem,
        action,
        object,
        cut: false,
        subject: worst.subject,
      });
  }
  return [...fixes.values()].slice(0, FIXES);
}
