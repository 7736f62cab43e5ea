import type { EffectiveRule } from "./aggregation.ts";
import { getOrCreate, unique } from "./collections.ts";
import { gapOver, gapsAffecting } from "./gaps.ts";
import { MASTERS } from "./identity.ts";
import type { Binding, Gap, Role, Subject } from "./model.ts";
import { allNamed, namedBy, type NamedSubject } from "./named-subjects.ts";
import type { Policy } from "./policy.ts";
import { roleBindingScope } from "./real-request.ts";
import { compareRefs } from "./refs.ts";
import { isUrlRequest, namespaceOf, type Request, type ResourceRequest } from "./rule.ts";
import { matchesAmong, onlyOtherNames, roleAllows, rulesAllowing, type Match } from "./traversal.ts";

export interface AllowedSubject {
  readonly subject: Subject;
  readonly matches: readonly Match[];
}

export interface AllowedSubjects {
  /** Subjects as bindings name them. `system:masters` is always among them. */
  readonly allowed: readonly AllowedSubject[];
  /** Subjects who may make the request only for other names. */
  readonly limited: readonly AllowedSubject[];
  readonly gaps: readonly Gap[];
}

function bindingsCounting(policy: Policy, namespace: string | undefined): Binding[] {
  return [...policy.bindingsIn(undefined), ...(namespace === undefined ? [] : policy.bindingsIn(namespace))];
}

/** Who may make this very request. */
export function whoCan(policy: Policy, request: Request): AllowedSubjects {
  const namespace = namespaceOf(request);
  const bindings = bindingsCounting(policy, namespace);
  return {
    ...holdersAmong(policy, namedBy(policy, bindings), request, namespace !== undefined),
    gaps: gapsAmong(policy, bindings, namespace),
  };
}

/** Who may make the request in at least one namespace. */
export function whoCanAnywhere(policy: Policy, request: Request): AllowedSubjects {
  if (isUrlRequest(request) || roleBindingScope(policy.catalog, request) !== "all") return whoCan(policy, request);
  const gaps = gapsAmong(policy, policy.snapshot.bindings, undefined);
  const unread = gapOver(policy, "rolebindings");
  return { ...holdersAmong(policy, allNamed(policy), request, false), gaps: unread ? [...gaps, unread] : gaps };
}

/**
 * Who may make a request for some Namespace by a RoleBinding inside that Namespace: inside `only`, or inside any. A request
 * for the Namespace `x` has the namespace `x`.
 */
export function whoCanOnOwnNamespace(
  policy: Policy,
  request: ResourceRequest,
  only: string | undefined,
): AllowedSubjects {
  const bindings =
    only === undefined
      ? policy.snapshot.bindings.filter(({ namespace }) => namespace !== undefined)
      : policy.bindingsIn(only);
  const limited = namedBy(policy, bindings).flatMap(({ subject, subjectBindings }) => {
    const matches = subjectBindings.flatMap((each) =>
      matchesAmong(policy, [each], { ...request, name: each.binding.namespace }),
    );
    return matches.length > 0 ? { subject, matches } : [];
  });
  const unread = gapOver(policy, "rolebindings", only);
  return { allowed: [], limited, gaps: unique([...gapsAmong(policy, bindings, only), ...(unread ? [unread] : [])]) };
}

function gapsAmong(policy: Policy, bindings: readonly Binding[], namespace: string | undefined): readonly Gap[] {
  if (policy.snapshot.gaps.length === 0) return [];
  return gapsAffecting(
    policy,
    bindings.map((binding) => ({ binding, role: policy.roleOf(binding) })),
    namespace,
  );
}

function holdersAmong(
  policy: Policy,
  named: readonly NamedSubject[],
  request: Request,
  inOneNamespace: boolean,
): Omit<AllowedSubjects, "gaps"> {
  // Thousands of bindings share a few roles, so each role is looked at once.
  const known = new Map<Role | undefined, { allowing: EffectiveRule[]; limiting: EffectiveRule[] }>();
  const [allowed, limited]: [AllowedSubject[], AllowedSubject[]] = [[], []];
  for (const { subject, subjectBindings } of named) {
    const matches: Match[] = [];
    const narrow: Match[] = [];
    for (const holding of subjectBindings) {
      const { allowing, limiting } = getOrCreate(known, holding.role, () => ({
        allowing: rulesAllowing(policy, holding.role, request),
        limiting: rulesAllowing(policy, holding.role, request, onlyOtherNames),
      }));
      if (allowing.length > 0) matches.push({ holding, rules: allowing });
      if (limiting.length > 0) narrow.push({ holding, rules: limiting });
    }
    if (matches.length > 0) allowed.push({ subject, matches });
    if (narrow.length === 0 || (inOneNamespace && matches.length > 0)) continue;
    // Access in one namespace does not hide a name limit in another.
    const scopes = new Set(matches.map(({ holding }) => holding.binding.namespace));
    if (!scopes.has(undefined) && narrow.some(({ holding }) => !scopes.has(holding.binding.namespace)))
      limited.push({ subject, matches: narrow });
  }
  return { allowed: withMasters(allowed), limited };
}

function withMasters(holders: readonly AllowedSubject[]): readonly AllowedSubject[] {
  const subject: Subject = { kind: "Group", name: MASTERS };
  const at = holders.findIndex((each) => compareRefs(each.subject, subject) >= 0);
  const next = holders[at];
  if (next && compareRefs(next.subject, subject) === 0) return holders;
  return holders.toSpliced(next ? at : holders.length, 0, { subject, matches: [] });
}

/** Who may make the request with another verb, through a role that does not allow the request itself. */
export function whoCanInstead(
  policy: Policy,
  request: ResourceRequest,
  verb: string,
  anywhere: boolean,
): AllowedSubject[] {
  const [other, namespace] = [{ ...request, verb }, namespaceOf(request)];
  const isEverywhere = anywhere && roleBindingScope(policy.catalog, other) === "all";
  const differs = (role: Role | undefined): boolean =>
    roleAllows(policy, role, other) && !roleAllows(policy, role, request);
  // Over all namespaces, few of the roles differ, so the search starts from them.
  const bindings = isEverywhere
    ? policy.snapshot.roles.filter(differs).flatMap((role) => policy.bindingsTo(role))
    : bindingsCounting(policy, namespace).filter((binding) => differs(policy.roleOf(binding)));
  return namedBy(policy, bindings).map(({ subject, subjectBindings }) => ({
    subject,
    matches: matchesAmong(policy, subjectBindings, other),
  }));
}
