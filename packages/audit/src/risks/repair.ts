/** What to change so that a risk goes away. */
import {
  describeRule,
  formatRef,
  joinWords,
  type Origin,
  type Policy,
  type PolicyRule,
  uncapitalized,
  unique,
} from "@rolegraph/rbac";
import { isBroad, isDefaultRule } from "../default-policy.ts";
import type { SubjectRisk } from "./binding-rule.ts";
import { isNamedRule } from "./scoped-permissions.ts";

const RULES_CITED = 3;

interface WrittenCause {
  readonly origin: Origin;
  readonly rule: PolicyRule;
}

/** The rules that each give the risk by themselves, the cause's own first. */
function rulesBehind({ cause, capability }: SubjectRisk): WrittenCause[] {
  const need = capability?.step.needs.find(({ matches }) =>
    matches.some(({ subjectBinding }) => subjectBinding === cause.subjectBinding),
  );
  const rules = unique([...(need ? [cause] : []), ...(need?.matches ?? [])].flatMap((match) => match.rules));
  const strongest = rules.every(isNamedRule) ? rules : rules.filter((rule) => !isNamedRule(rule));
  return strongest.flatMap(({ rule, origins }) => origins.map((origin) => ({ origin, rule })));
}

function mainRepairOf(policy: Policy, risk: SubjectRisk, subjectCount: number): string {
  const { subject, cause } = risk;
  const { binding, role, subject: named } = cause.subjectBinding;
  const isMember = subject.kind !== "Group" && named.kind === "Group" && !isBroad(named);
  if (subject.kind !== "Group" && isBroad(named) && binding.builtIn) return `Do not let ${subject.name} sign in.`;
  if (binding.authorizer) return `Remove ${formatRef(binding)}, or give a lesser role in its place.`;
  const behind = rulesBehind(risk);
  // While one of Kubernetes' own rules gives it too, no edit to the others helps.
  const written = behind.some(({ origin, rule }) => isDefaultRule(policy, origin.role, rule)) ? [] : behind;
  const cite = ({ origin, rule }: WrittenCause, index: number): string =>
    index < RULES_CITED ? `rule ${origin.index + 1} of ${formatRef(origin.role)} (${describeRule(rule, 6)})` : "";
  const feeds =
    role?.selectors && written.every(({ origin }) => origin.role === written[0]?.origin.role && origin.role !== role);
  return written.length > 0
    ? `Narrow ${joinWords(written.map(cite), written.length > RULES_CITED ? RULES_CITED - 1 : Infinity)}${feeds ? `, or stop that role from feeding ${role.name}` : ""}.`
    : `Take ${subjectCount > 1 ? "the subjects that do not need this access out of their bindings" : `${subject.name} out of ${formatRef(isMember ? named : binding)}`}.`;
}

/** The edit, and a way short of it if the rule has one. */
export function repairOf(policy: Policy, risk: SubjectRisk, subjectCount: number): string {
  const [edit, offer] = [mainRepairOf(policy, risk, subjectCount), risk.capability?.outline.offer];
  const narrower = offer ? offer.step.closedBy : risk.rule.narrower;
  return narrower ? `${edit} Or ${uncapitalized(narrower)}` : edit;
}
