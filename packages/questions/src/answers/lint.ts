import { lint as findingsOf, LINT_RULES, type Finding } from "@rolegraph/audit";
import {
  checkRequirement,
  closest,
  explainCheck,
  formatRef,
  nearMissesOf,
  requirementsOf,
  type Policy,
  type Severity,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { matcher, optional, pageOf, paging, repeated, required, type Page } from "../params/common.ts";
import { findRole } from "../params/lookup.ts";
import { question, QuestionError } from "../question.ts";

export interface Lint extends Page<Finding> {
  /** Before `severity` narrows them. */
  readonly counts: Readonly<Record<Severity, number>>;
}

export const severityParam = z.optional(z.enum(["error", "warning", "note"]));

export function countsOf(items: readonly { readonly severity: Severity }[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, note: 0 };
  for (const { severity } of items) counts[severity]++;
  return counts;
}

/** A misspelt name would silently ignore nothing. */
export function checkRuleNames(
  given: readonly string[],
  rules: readonly { readonly name: string }[],
  noun = "rule",
): void {
  const names = rules.map(({ name }) => name);
  const stray = given.find((name) => !names.includes(name));
  if (stray === undefined) return;
  const meant = closest(stray, names);
  throw new QuestionError(
    400,
    `There is no ${noun} "${stray}".`,
    meant ? `Did you mean ${meant}?` : `Choose from: ${names.join(", ")}.`,
  );
}

/** A test for findings on a role, or on any role in its graph. */
function around(policy: Policy, params: { role: string; namespace?: string }): (finding: Finding) => boolean {
  const role = findRole(policy, params);
  const upstream = [...policy.graph.upstreamOf(role).keys()];
  const names = new Set([...upstream, ...nearMissesOf(policy, role).map((miss) => miss.role)].map(({ name }) => name));
  return ({ object }) => object.kind === role.kind && object.namespace === role.namespace && names.has(object.name);
}

export const lint = question({
  summary: "Mistakes that Kubernetes accepts without a word. `role` keeps those in one role's graph.",
  params: z.object({
    severity: severityParam,
    ignore: repeated,
    role: optional,
    namespace: optional,
    file: optional,
    q: optional,
    ...paging,
  }),
  answer({ policy }, { severity, ignore = [], role, namespace, file, q, ...page }): Lint {
    checkRuleNames(ignore, LINT_RULES);
    const [matches, inGraph] = [matcher(q), role === undefined ? undefined : around(policy, { role, namespace })];
    const found = findingsOf(policy).filter(
      (each) =>
        !ignore.includes(each.rule) &&
        (inGraph?.(each) ?? true) &&
        (file === undefined || each.file === file) &&
        (!q || matches(`${each.rule} ${formatRef(each.object)} ${each.message}`)),
    );
    const shown = severity ? found.filter((each) => each.severity === severity) : found;
    return { ...pageOf(shown, page, (each) => each), counts: countsOf(found) };
  },
});

export interface WhyNot {
  readonly verdict: string;
  /** The ways by which its rules do arrive, if any. */
  readonly chains: readonly (readonly string[])[];
  /** One for each selector, which matches if all of its requirements hold. */
  readonly items: readonly {
    readonly matches: boolean;
    readonly requirements: readonly { readonly holds: boolean; readonly text: string }[];
  }[];
}

export const whyNot = question({
  summary: "Why a ClusterRole does not feed an aggregate, requirement by requirement.",
  params: z.object({ role: required, candidate: required }),
  answer({ policy }, params): WhyNot {
    const [role, candidate] = [findRole(policy, params), findRole(policy, { role: params.candidate })];
    const items = (role.selectors ?? []).map((selector) => {
      const checks = requirementsOf(selector).map((requirement) => checkRequirement(candidate.labels, requirement));
      return {
        matches: checks.every(({ holds }) => holds),
        requirements: checks.map((each) => ({ holds: each.holds, text: explainCheck(each) })),
      };
    });
    const chains = role === candidate ? [] : policy.chains(role, candidate).chains;
    const verdictOf = (): string => {
      if (!role.selectors) return `${role.name} has no aggregationRule, so nothing feeds it.`;
      if (role === candidate) return "A role never feeds itself.";
      if (!chains[0])
        return `${candidate.name} does not feed ${role.name}: it must meet all requirements of one selector.`;
      const via = chains[0].slice(0, -1).reverse();
      return `${candidate.name} does feed ${role.name}${via.length > 0 ? `, through ${via.join(" → ")}` : ""}.`;
    };
    return { verdict: verdictOf(), chains, items };
  },
});
