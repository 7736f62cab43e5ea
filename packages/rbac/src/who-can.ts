import type { EffectiveRule } from "./aggregation.ts";
import { ensure } from "./collections.ts";
import { gapOver, gapsAffecting } from "./gaps.ts";
import { MASTERS } from "./identity.ts";
import type { Binding, Gap, Role, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import { roleBindingReach } from "./real-request.ts";
import { compareRefs, keyOf } from "./refs.ts";
import { isUrlRequest, namespaceOf, ruleAllows, type Request } from "./rule.ts";
import { onlyOtherNames, rulesAllowing, type Match, type RuleTest } from "./traversal.ts";

export interface Holder {
  readonly subject: Subject;
  readonly matches: readonly Match[];
}

export interface Holders {
  /** Subjects as bindings name them. `system:masters` is always among them. */
  readonly allowed: readonly Holder[];
  /** Subjects who may make the request only for other names. */
  readonly limited: readonly Holder[];
  readonly gaps: readonly Gap[];
}

/** Who may make this very request. */
export function whoCan(policy: Policy, request: Request): Holders {
  const namespace = namespaceOf(request);
  const local = namespace === undefined ? [] : policy.bindingsIn(namespace);
  return holdersAmong(policy, [...policy.bindingsIn(undefined), ...local], request, namespace);
}

/** Who may make the request in at least one namespace. */
export function whoCanAnywhere(policy: Policy, request: Request): Holders {
  if (isUrlRequest(request) || roleBindingReach(policy.catalog, request) !== "all") return whoCan(policy, request);
  const holders = holdersAmong(policy, policy.snapshot.bindings, request, undefined);
  const unread = gapOver(policy, "rolebindings");
  return unread ? { ...holders, gaps: [...holders.gaps, unread] } : holders;
}

function holdersAmong(
  policy: Policy,
  bindings: readonly Binding[],
  request: Request,
  namespace: string | undefined,
): Holders {
  const allowed = collect(policy, bindings, request, ruleAllows);
  const masters: Subject = { kind: "Group", name: MASTERS };
  ensure(allowed, keyOf(masters), () => ({ subject: masters, matches: [] }));
  const limited = collect(policy, bindings, request, onlyOtherNames);
  // Access in one namespace does not hide a name limit in another.
  for (const [key, holder] of limited) {
    const scopes = new Set(allowed.get(key)?.matches.map(({ holding }) => holding.binding.namespace));
    const covered = ({ holding }: Match): boolean => scopes.has(undefined) || scopes.has(holding.binding.namespace);
    if (holder.matches.every(covered) || (namespace !== undefined && allowed.has(key))) limited.delete(key);
  }
  const roles =
    policy.snapshot.gaps.length > 0 ? bindings.map((binding) => ({ binding, role: policy.roleOf(binding) })) : [];
  return { allowed: sorted(allowed), limited: sorted(limited), gaps: gapsAffecting(policy, roles, namespace) };
}

function collect(
  policy: Policy,
  bindings: readonly Binding[],
  request: Request,
  test: RuleTest,
): Map<string, { subject: Subject; matches: Match[] }> {
  const rulesByRole = new Map<Role | undefined, EffectiveRule[]>();
  const holders = new Map<string, { subject: Subject; matches: Match[] }>();
  for (const binding of bindings) {
    const role = policy.roleOf(binding);
    const rules = ensure(rulesByRole, role, () => rulesAllowing(policy, role, request, test));
    if (rules.length === 0) continue;
    for (const subject of binding.subjects) {
      const { matches } = ensure(holders, keyOf(subject), () => ({ subject, matches: [] }));
      if (matches.at(-1)?.holding.binding !== binding) matches.push({ holding: { subject, binding, role }, rules });
    }
  }
  return holders;
}

function sorted(holders: ReadonlyMap<string, Holder>): Holder[] {
  return [...holders.values()].sort((a, b) => compareRefs(a.subject, b.subject));
}
