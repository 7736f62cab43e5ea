/** Risks that a change hands to someone new, although no bound subject gains them. */
import {
  formatRef,
  groupBy,
  identityOf,
  isSameList,
  isWholeAccount,
  type Joiner,
  joinWords,
  keyOf,
  memoize,
  type Policy,
  type Role,
  ruleKey,
  type Subject,
  type Workload,
} from "@rolegraph/rbac";
import { accountOf, gapOverWorkloads } from "../accounts.ts";
import { allPaths, type Path } from "../escalations/paths.ts";
import type { RiskRuleInfo, SubjectRisk } from "./binding-rule.ts";
import { capabilitiesOf } from "./capability-index.ts";
import { ADMIN, idOf } from "./risk-rule.ts";
import { allSubjectRisks, risksOfSubject } from "./subject-risks.ts";

export interface Results {
  readonly risks: readonly SubjectRisk[];
  readonly paths: readonly Path[];
}

const bySubject = memoize((policy: Policy) => ({
  risks: groupBy(allSubjectRisks(policy), ({ subject }) => idOf(subject)),
  paths: groupBy(allPaths(policy), ({ subject }) => idOf(subject)),
}));

/** With those that come with Kubernetes. */
export function resultsOf(policy: Policy, subjects: readonly Subject[]): Results {
  const { risks, paths } = bySubject(policy);
  return {
    risks: subjects.flatMap((subject) => risks.get(idOf(subject)) ?? []),
    paths: subjects.flatMap((subject) => paths.get(idOf(subject)) ?? []),
  };
}

function changed(risk: SubjectRisk, changes: Partial<SubjectRisk>): SubjectRisk {
  const { rule, severity, subject, namespace, cause, subjectBinding, capability } = risk;
  return { rule, severity, subject, namespace, cause, subjectBinding, capability, ...changes };
}

/** The results of the users and groups that the joiner joins, as the joiner's own. A person is not Kubernetes, so its own bindings count. */
export function resultsOfJoiner(policy: Policy, { subject, joined }: Joiner): Results {
  const { risks, paths } = resultsOf(policy, joined);
  return {
    risks: risks
      .filter(({ capability }) => capability ?? isWholeAccount(subject))
      .map((each) => changed(each, { subject })),
    paths: paths.map((path) => ({ ...path, subject, fromDefaults: false })).sort((a, b) => a.length - b.length),
  };
}

function ruleAbout(workloads: readonly Workload[]): RiskRuleInfo {
  return {
    name: "new-workload",
    title: `A powerful account is given to ${joinWords(workloads.map(formatRef), 3)}`,
    why: "Whatever runs in a pod has all the access of the pod's account.",
    severity: "error",
    narrower: "Give the workload an account of its own.",
  };
}

/** One for each powerful account that gets a workload. A new one that takes the place of another is taken as renamed. */
export function risksOfNewWorkloads(policy: Policy, other: Policy): SubjectRisk[] {
  if (isSameList(policy.snapshot.workloads, other.snapshot.workloads)) return [];
  const byAccount = ({ snapshot }: Policy): Map<string, Workload[]> =>
    groupBy(snapshot.workloads, (workload) => idOf(accountOf(workload)));
  const [earlier, existed] = [byAccount(other), new Set(other.snapshot.workloads.map(keyOf))];
  const tokensIn = (workloads: readonly Workload[]): number => workloads.filter(({ noToken }) => !noToken).length;
  return [...byAccount(policy)].flatMap(([id, workloads]) => {
    const [[first], had] = [workloads, earlier.get(id) ?? []];
    if (!first || gapOverWorkloads(other, first.namespace)) return [];
    const stays = new Set(had.map(keyOf));
    const hasMoved = workloads.some((each) => existed.has(keyOf(each)) && !stays.has(keyOf(each)));
    if (!hasMoved && workloads.length <= had.length && tokensIn(workloads) <= tokensIn(had)) return [];
    const subject = accountOf(first);
    const parts = [subject, ...identityOf(subject).groups.map((name): Subject => ({ kind: "Group", name }))];
    const worstIn = (side: Policy): SubjectRisk | undefined => {
      const { risks, paths } = resultsOf(side, parts);
      const step = paths.flatMap(({ target, ways, start }) => (target === ADMIN ? (ways.get(start) ?? []) : []))[0];
      return (
        risks.find(({ capability, severity }) => capability && severity === "error") ??
        risks.find(({ rule }) => rule === step?.capability?.riskRule)
      );
    };
    // An account that the change makes powerful has risks of its own to show.
    const worst = worstIn(other) && worstIn(policy);
    const isNew = (workload: Workload): boolean =>
      !had.some((each) => keyOf(each) === keyOf(workload) && each.noToken === workload.noToken);
    return worst ? changed(worst, { subject, severity: "error", rule: ruleAbout(workloads.filter(isNew)) }) : [];
  });
}

/** Kubernetes makes these for anyone to bind, so they have holders that the manifests do not show. The weakest first. */
const USER_FACING_ROLES = ["view", "edit", "admin"];

const HOLDERS: Subject = { kind: "Group", name: "(all holders of the role)" };

/** Whether the risk is of those who hold a default role by a binding that was not read. */
export function isOfUnseenHolders({ subject }: SubjectRisk): boolean {
  return subject === HOLDERS;
}

function risksOfRole(policy: Policy, role: Role): SubjectRisk[] {
  const binding = { kind: "ClusterRoleBinding", name: "(any)", roleRef: role, subjects: [HOLDERS] } as const;
  const capabilities = capabilitiesOf(policy).inScope([{ subject: HOLDERS, binding, role }], undefined);
  // Operators commonly give edit every verb on their own resources. A wildcard that is dangerous shows as what it gives.
  return risksOfSubject(policy, HOLDERS, capabilities, []).filter(({ rule }) => !rule.isPotential);
}

/** For each of view, edit and admin whose rules differ, its risks on both sides. A cluster shows all holders itself. */
export function risksOfDefaultRoles(policy: Policy, other: Policy): { now: SubjectRisk[]; then: SubjectRisk[] }[] {
  if (policy.snapshot.fromCluster ?? policy.defaults !== other.defaults) return [];
  const contentOf = (side: Policy, role: Role): string =>
    side
      .rulesOf(role)
      .map(({ rule }) => ruleKey(rule))
      .join();
  return USER_FACING_ROLES.flatMap((name) => {
    const [now, then] = [policy.role(name), other.role(name)];
    return now && then && contentOf(policy, now) !== contentOf(other, then)
      ? { now: risksOfRole(policy, now), then: risksOfRole(other, then) }
      : [];
  });
}
