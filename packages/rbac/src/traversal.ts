/** The one walk from identities over bindings to rules. Every question about access goes through it. */
import type { EffectiveRule } from "./aggregation.ts";
import { append, getOrCreate, memoize } from "./collections.ts";
import type { Identity } from "./identity.ts";
import type { PolicyRule, Role } from "./model.ts";
import type { Policy } from "./policy.ts";
import {
  allowsSomeName,
  isUrlRequest,
  joinResource,
  matchesName,
  matchesVerb,
  type Request,
  ruleAllows,
} from "./rule.ts";
import type { SubjectBinding } from "./subject-index.ts";

/** A subject's binding, and the rules of the bound role that answer a request. */
export interface Match {
  readonly subjectBinding: SubjectBinding;
  readonly rules: readonly EffectiveRule[];
}

export type RuleTest = typeof ruleAllows;

/** Below this many rules, looking at each is quicker than an index. */
const INDEX_FROM = 12;
const MAX_PAIRS = 1000;
const NO_RULES: readonly PolicyRule[] = [];

interface RuleIndex {
  readonly byGroup: ReadonlyMap<string, readonly EffectiveRule[]>;
  readonly anyGroup: readonly EffectiveRule[];
  readonly urls: readonly EffectiveRule[];
}

const indexRules = memoize((rules: readonly EffectiveRule[]): RuleIndex => {
  const byGroup = new Map<string, EffectiveRule[]>();
  const anyGroup: EffectiveRule[] = [];
  for (const effective of rules) {
    const { apiGroups = [] } = effective.rule;
    if (apiGroups.includes("*")) anyGroup.push(effective);
    else for (const group of new Set(apiGroups)) append(byGroup, group, effective);
  }
  for (const list of byGroup.values()) for (const effective of anyGroup) list.push(effective);
  return { byGroup, anyGroup, urls: rules.filter(({ rule }) => rule.nonResourceURLs?.length) };
});

/** The rules of a role that could bear on an API group, or without one on URLs. */
export function candidateRules(policy: Policy, role: Role, group: string | undefined): readonly EffectiveRule[] {
  const rules = policy.rulesOf(role);
  if (rules.length < INDEX_FROM) return rules;
  const { byGroup, anyGroup, urls } = indexRules(rules);
  return group === undefined ? urls : (byGroup.get(group) ?? anyGroup);
}

function candidatesFor(policy: Policy, role: Role | undefined, request: Request): readonly EffectiveRule[] {
  return role ? candidateRules(policy, role, isUrlRequest(request) ? undefined : request.group) : [];
}

/** The role's rules after aggregation, without their origins. */
export function plainRulesOf(policy: Policy, role: Role): readonly PolicyRule[] {
  return !role.selectors ? role.rules : policy.rulesOf(role).map(({ rule }) => rule);
}

export function rulesAllowing(
  policy: Policy,
  role: Role | undefined,
  request: Request,
  test: RuleTest = ruleAllows,
): EffectiveRule[] {
  return candidatesFor(policy, role, request).filter(({ rule }) => test(rule, request));
}

export function roleAllows(policy: Policy, role: Role | undefined, request: Request): boolean {
  for (const { rule } of candidatesFor(policy, role, request)) if (ruleAllows(rule, request)) return true;
  return false;
}

/** Rules by API group and by resource, so that a verdict looks at the one or two that name what is asked for. */
class VerdictIndex {
  private readonly named = new Map<string, Map<string, PolicyRule[]>>();
  /** Those with a star among their groups or resources, or with too many pairs of them. */
  private readonly others: PolicyRule[] = [];
  private readonly urls: PolicyRule[] = [];

  constructor(rules: readonly PolicyRule[]) {
    for (const rule of rules) {
      const { apiGroups = [], resources = [] } = rule;
      if (rule.nonResourceURLs?.length) this.urls.push(rule);
      if (
        apiGroups.length * resources.length > MAX_PAIRS ||
        apiGroups.includes("*") ||
        resources.some((name) => name.startsWith("*"))
      )
        this.others.push(rule);
      else
        for (const group of apiGroups)
          for (const name of resources)
            append(
              getOrCreate(this.named, group, () => new Map<string, PolicyRule[]>()),
              name,
              rule,
            );
    }
  }

  allows(request: Request): boolean {
    if (isUrlRequest(request)) return someAllows(this.urls, request);
    for (const rule of this.named.get(request.group)?.get(joinResource(request)) ?? NO_RULES)
      if (matchesVerb(rule, request.verb) && matchesName(rule, request.name)) return true;
    return someAllows(this.others, request);
  }
}

function someAllows(rules: readonly PolicyRule[], request: Request): boolean {
  for (const rule of rules) if (ruleAllows(rule, request)) return true;
  return false;
}

const indexesIn = memoize((_: Policy) => new Map<Role | readonly SubjectBinding[], VerdictIndex>());

/** For a verdict without grants. Following pointers takes more time than matching, so this follows few. */
export function anyAllows(
  policy: Policy,
  subjectBindings: readonly SubjectBinding[] | undefined,
  request: Request,
): boolean {
  if (!subjectBindings) return false;
  const role = subjectBindings.length === 1 ? subjectBindings[0]?.role : undefined;
  if (role && !role.selectors && role.rules.length < INDEX_FROM) return someAllows(role.rules, request);
  const indexes = indexesIn(policy);
  let index = indexes.get(role ?? subjectBindings);
  if (!index)
    indexes.set(
      role ?? subjectBindings,
      (index = new VerdictIndex(subjectBindings.flatMap((each) => (each.role ? plainRulesOf(policy, each.role) : [])))),
    );
  return index.allows(request);
}

/** What the identity holds cluster-wide and, if a namespace is given, there. */
export function bindingsFor(policy: Policy, identity: Identity, namespace: string | undefined): SubjectBinding[] {
  const subjectBindings: SubjectBinding[] = [];
  for (const scopes of policy.bindingsByScope(identity)) {
    for (const subjectBinding of scopes.get(undefined) ?? []) subjectBindings.push(subjectBinding);
    if (namespace !== undefined)
      for (const subjectBinding of scopes.get(namespace) ?? []) subjectBindings.push(subjectBinding);
  }
  return subjectBindings;
}

/** Everything that the identity holds, in any scope. */
export function allBindingsFor(policy: Policy, identity: Identity): SubjectBinding[] {
  return policy.bindingsByScope(identity).flatMap((scopes) => [...scopes.values()].flat());
}

export function matchesAmong(
  policy: Policy,
  subjectBindings: readonly SubjectBinding[],
  request: Request,
  test: RuleTest = ruleAllows,
): Match[] {
  return subjectBindings
    .map((subjectBinding) => ({ subjectBinding, rules: rulesAllowing(policy, subjectBinding.role, request, test) }))
    .filter(({ rules }) => rules.length > 0);
}

/** A rule test for rules that would allow the request but for their `resourceNames`. */
export const onlyOtherNames: RuleTest = (rule, request) =>
  Boolean(rule.resourceNames?.length) && allowsSomeName(rule, request) && !ruleAllows(rule, request);
