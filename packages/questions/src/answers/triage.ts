import {
  addOnOf,
  groupTriage,
  type Path,
  RISK_RULES,
  sentenceOfTriage,
  type SubjectRisk,
  type SubjectTriage,
  TRIAGE_TYPES,
  triageSubjects,
} from "@rolegraph/audit";
import { formatRef, membersInWords, memoize, Policy, qualifiedName, uncapitalized, unique } from "@rolegraph/rbac";
import * as z from "zod/mini";
import {
  applyBaselineToPaths,
  applyBaselineToRisks,
  AUDIT_DEPENDS_ON,
  baselineCountSchemas,
  countsOf,
} from "../audit-results.ts";
import { checkNames } from "../lookup.ts";
import { pageOf, remembering } from "../page.ts";
import { filtering, flag, oneOf, optional, paging, repeated, severityParam } from "../params/common.ts";
import { question } from "../question.ts";
import { matcher } from "../text-filter.ts";

const SUBJECTS_SHOWN = 25;

const subjectsOf = memoize((risks: readonly SubjectRisk[]) =>
  memoize((paths: readonly Path[]) => triageSubjects(risks, paths)),
);
const groupsOf = memoize((policy: Policy) =>
  remembering((subjects: readonly SubjectTriage[], byAddOn: boolean) => groupTriage(policy, subjects, byAddOn)),
);

function itemOf(policy: Policy, each: SubjectTriage) {
  const { subject, severity, risks, paths } = each;
  const members = membersInWords(policy, subject);
  return {
    subject,
    severity,
    sentence: sentenceOfTriage(each),
    riskCount: risks.length,
    pathCount: paths.length,
    rules: unique(risks.map(({ rule }) => rule.name)),
    members,
  };
}

export const triage = question({
  summary:
    "Risks and paths by add-on or by subject, the worst first. `subjects` caps each group, and `risksOnly` leaves out those who have nothing but a path.",
  params: { namespace: optional, builtIn: flag, baseline: optional, ignore: repeated, risksOnly: flag },
  refinements: {
    by: z.optional(oneOf(["add-on", "subject"])),
    severity: severityParam,
    subjects: paging.limit,
    ...filtering,
  },
  meanings: {
    risksOnly: "Leaves out the subjects that have nothing but a path.",
    by: "What the results are grouped by.",
    subjects: "The most subjects to give for each group.",
  },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer(t) {
    const told = { severity: t.severity, sentence: t.text, riskCount: t.number, pathCount: t.number };
    const subject = t.object({ subject: t.subject, ...told, rules: t.texts, members: t.maybeText });
    const group = t.object({
      key: t.text,
      type: t.oneOf(TRIAGE_TYPES),
      title: t.text,
      ...told,
      subjects: t.list(subject),
      subjectCount: t.number,
    });
    const baselineCounts = t.object(baselineCountSchemas(t));
    // `counts` are of groups, before `severity` narrows them. `risks` and `paths` are as those questions have them.
    return t.object({
      ...t.page(group),
      counts: t.counts,
      risks: baselineCounts,
      paths: baselineCounts,
    });
  },
  handler(state, params) {
    const { policy } = state;
    const { by, severity, q, ignore = [], subjects: shown = SUBJECTS_SHOWN } = params;
    checkNames(ignore, RISK_RULES, "rule");
    const [risks, paths] = [applyBaselineToRisks(state, params), applyBaselineToPaths(state, params)];
    const everyone = subjectsOf(
      ignore.length > 0 ? risks.fresh.filter(({ rule }) => !ignore.includes(rule.name)) : risks.fresh,
    )(paths.fresh);
    const all = params.risksOnly ? everyone.filter((each) => each.unorderedRisks.length > 0) : everyone;
    const matches = matcher(q);
    const isShown = ({ subject, risks: own }: SubjectTriage): boolean =>
      matches(
        [
          formatRef(subject),
          addOnOf(policy, subject),
          ...own.map(({ rule, namespace }) => `${rule.name} ${rule.title} ${namespace ?? ""}`),
        ].join(" "),
      );
    const groups = groupsOf(policy)(q === undefined ? all : all.filter(isShown), by !== "subject");
    const worst = groups.flatMap(({ subjects }) => subjects[0] ?? []);
    const sum = (subjects: readonly SubjectTriage[], list: "unorderedRisks" | "paths"): number =>
      subjects.reduce((total, each) => total + each[list].length, 0);
    const page = pageOf(
      severity ? groups.filter(({ subjects }) => subjects[0]?.severity === severity) : groups,
      params,
      ({ subjects, ...group }) => {
        const first = itemOf(policy, subjects[0] as SubjectTriage);
        const counts = {
          riskCount: sum(subjects, "unorderedRisks"),
          pathCount: sum(subjects, "paths"),
          subjectCount: subjects.length,
        };
        const sentence =
          group.type === "subject"
            ? first.sentence
            : `${qualifiedName(first.subject)}${group.type === "alike" ? ", for one," : ""} ${uncapitalized(first.sentence)}`;
        return {
          ...group,
          severity: first.severity,
          sentence,
          ...counts,
          subjects: subjects.slice(0, shown).map((each) => itemOf(policy, each)),
        };
      },
    );
    return { ...page, counts: countsOf(worst), risks: risks.baselineCounts, paths: paths.baselineCounts };
  },
});
