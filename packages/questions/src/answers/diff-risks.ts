import {
  ADMIN,
  describeFold,
  describeRisk,
  edgesOf,
  EMPTY_BASELINE,
  foldPaths,
  groupRisks,
  parseBaseline,
  type Path,
  pathStatuses,
  type Results,
  risksBeyond,
  riskStatuses,
  type SubjectRisk,
  today,
  touchesNamespace,
} from "@rolegraph/audit";
import { memoize, type Policy } from "@rolegraph/rbac";
import type { Comparison, State } from "@rolegraph/sources";
import { AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { pageOf } from "../page.ts";
import { optional, paging } from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { question, requireComparison } from "../question.ts";
import { diffParams } from "./diff.ts";

const allChangesOf = memoize(({ before, after, isFolder }: Comparison): { opened: Results; closed: Results } => {
  // What manifests bind and do not define may be defined elsewhere. For a role, that is a gap.
  const isKnown = ({ rule, subjectBinding }: SubjectRisk): boolean =>
    rule.name !== "claimable-name" ||
    (!isFolder && (subjectBinding.role !== undefined || after.policy.snapshot.fromCluster === true));
  const known = ({ risks, paths }: Results): Results => ({ risks: risks.filter(isKnown), paths });
  return {
    opened: known(risksBeyond(after.policy, before.policy, true)),
    closed: known(risksBeyond(before.policy, after.policy)),
  };
});

function inNamespaces(policy: Policy, { risks, paths }: Results, patterns: string | undefined): Results {
  const isPicked = namespaceFilter(patterns);
  if (!isPicked) return { risks, paths };
  const isEverywhere = (path: Path): boolean =>
    path.target === ADMIN || edgesOf(path).some(({ capability }) => capability && capability.confinedTo === undefined);
  // Whoever can act as the accounts of another namespace has what those are given in the picked ones.
  const guests = new Set(
    policy.snapshot.bindings.flatMap(({ namespace, subjects }) =>
      isPicked(namespace) ? subjects.flatMap((each) => each.namespace ?? []) : [],
    ),
  );
  const reachesGuests = ({ capability, namespace = "" }: SubjectRisk): boolean =>
    guests.has(namespace) && capability?.to.some(({ type }) => type === "accounts" || type === "subject") === true;
  return {
    risks: risks.filter(
      (risk) =>
        risk.namespace === undefined ||
        isPicked(risk.namespace) ||
        isPicked(risk.subject.namespace) ||
        risk.subjectBinding.binding.unplaced === true ||
        reachesGuests(risk),
    ),
    paths: paths.filter((path) => isEverywhere(path) || touchesNamespace(path, isPicked)),
  };
}

/** `accepted` counts the opened results that the baseline accepts, which are left out. */
export function riskChangesOf(
  comparison: Comparison,
  params: { namespace?: string; baseline?: string },
): { opened: Results; closed: Results; accepted: number } {
  const all = allChangesOf(comparison);
  const { risks, paths } = inNamespaces(comparison.after.policy, all.opened, params.namespace);
  const baseline = params.baseline === undefined ? EMPTY_BASELINE : parseBaseline(params.baseline);
  const [ofRisk, ofPath] = [riskStatuses(baseline, today()), pathStatuses(baseline, today())];
  const opened = {
    risks: risks.filter((risk) => ofRisk(risk).status !== "accepted"),
    paths: paths.filter((path) => ofPath(path).status !== "accepted"),
  };
  return {
    opened,
    closed: inNamespaces(comparison.before.policy, all.closed, params.namespace),
    accepted: risks.length + paths.length - opened.risks.length - opened.paths.length,
  };
}

export const diffRisks = question({
  summary: "The risks and escalation paths that the proposed change opens or makes worse, and those that it closes.",
  params: { ...diffParams, baseline: optional },
  refinements: { limit: paging.limit },
  cost: "slow",
  dependsOn: { ...AUDIT_DEPENDS_ON, isAboutChange: true },
  answer(t) {
    const side = t.object({ risks: t.object(t.page(t.risk)), paths: t.object(t.page(t.escalation)) });
    return t.object({ opened: side, closed: side, accepted: t.number });
  },
  handler(_, params, comparison) {
    const { before, after } = requireComparison(comparison);
    const { opened, closed, accepted } = riskChangesOf(requireComparison(comparison), params);
    const described = ({ policy }: State, { risks, paths }: Results) => ({
      risks: pageOf(groupRisks(risks), params, (members) => describeRisk(policy, members)),
      paths: pageOf(foldPaths(paths), params, (same) => describeFold(policy, same)),
    });
    return { opened: described(after, opened), closed: described(before, closed), accepted };
  },
});
