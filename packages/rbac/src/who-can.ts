import type { EffectiveRule } from "./aggregation.ts";
import { unique } from "./collections.ts";
import { gapOver, gapsAffecting } from "./gaps.ts";
import { MASTERS } from "./identity.ts";
import type { Binding, Gap, Role, Subject } from "./model.ts";
import { allNamed, namedBy, type NamedSubject } from "./named-subjects.ts";
import type { Policy } from "./policy.ts";
import { roleBindingScope } from "./real-request.ts";
import { compareRefs } from "./refs.ts";
import { isUrlRequest, namespaceOf, type Request, type ResourceRequest } from "./rule.ts";
import type { SubjectBinding } from "./subject-index.ts";
import { matchesAmong, onlyOtherNames, roleAllows, rulesAllowing, type Match } from "./traversal.ts";

export interface AllowedSubject {
  readonly subject: Subject;
  readonly matches: readonly Match[];
  /** The group whose member this is, if no binding names the subject itself. */
  readonly through?: string;
}

export interface AllowedSubjects {
  /** Subjects as bindings name them. `system:masters` is always among them. */
  readonly allowed: readonly AllowedSubject[];
  /** Subjects who may make the request only for other names. */
  readonly limited: readonly AllowedSubject[];
  readonly gaps: readonly Gap[];
  /** For each of `otherVerbs`, one binding of each further subject who may make the request with that verb. */
  readonly instead: readonly (readonly SubjectBinding[])[];
}

/** The ClusterRoleBindings, and the RoleBindings of the namespace if there is one. */
export function bindingsCounting(policy: Policy, namespace: string | undefined): Binding[] {
  return [...policy.bindingsIn(undefined), ...(namespace === undefined ? [] : policy.bindingsIn(namespace))];
}

/** Who may make this very request. */
export function whoCan(policy: Policy, request: Request, otherVerbs: readonly string[] = []): AllowedSubjects {
  const namespace = namespaceOf(request);
  const bindings = bindingsCounting(policy, namespace);
  return {
    ...holdersAmong(policy, namedBy(policy, bindings), request, namespace !== undefined, otherVerbs),
    gaps: gapsAmong(policy, bindings, namespace),
  };
}

/** Who may make the request in at least one namespace. */
export function whoCanAnywhere(policy: Policy, request: Request, otherVerbs: readonly string[] = []): AllowedSubjects {
  if (isUrlRequest(request) || roleBindingScope(policy.catalog, request) !== "all")
    return whoCan(policy, request, otherVerbs);
  const gaps = gapsAmong(policy, policy.snapshot.bindings, undefined);
  const unread = gapOver(policy, "rolebindings");
  return {
    ...holdersAmong(policy, allNamed(policy), request, false, otherVerbs),
    gaps: unread ? [...gaps, unread] : gaps,
  };
}

/**
 * Who may make a request for some Namespace by a RoleBinding inside that Namespace: inside `only`, or inside any. A request
 * for the Namespace `x` has the namespace `x`.
 */
export function whoCanOnOwnNamespace(
  policy: Policy,
  request: ResourceRequest,
  only: string | undefined,
): Pick<AllowedSubjects, "limited" | "gaps"> {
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
  return { limited, gaps: unique([...gapsAmong(policy, bindings, only), ...(unread ? [unread] : [])]) };
}

function gapsAmong(policy: Policy, bindings: readonly Binding[], namespace: string | undefined): readonly Gap[] {
  if (policy.snapshot.gaps.length === 0) return [];
  return gapsAffecting(
    policy,
    bindings.map((binding) => ({ binding, role: policy.roleOf(binding) })),
    namespace,
  );
}

/** A role's rules that allow a request, and those that would but for their names. */
type RoleRules = Record<"allowing" | "limiting", EffectiveRule[]>;

function holdersAmong(
  policy: Policy,
  named: readonly NamedSubject[],
  request: Request,
  inOneNamespace: boolean,
  otherVerbs: readonly string[],
): Omit<AllowedSubjects, "gaps"> {
  // Thousands of bindings share a few roles, so each role is looked at once.
  const known = new Map<Role | undefined, RoleRules>();
  const lookAt = (role: Role | undefined): RoleRules => {
    const allowing = rulesAllowing(policy, role, request);
    const rules = { allowing, limiting: rulesAllowing(policy, role, request, onlyOtherNames) };
    known.set(role, rules);
    return rules;
  };
  const [allowed, limited]: [AllowedSubject[], AllowedSubject[]] = [[], []];
  const others = otherVerbs.map((verb) => ({ ...request, verb }));
  const instead = others.map((): SubjectBinding[] => []);
  for (const { subject, subjectBindings } of named) {
    const matches: Match[] = [];
    const narrow: Match[] = [];
    for (const subjectBinding of subjectBindings) {
      const { allowing, limiting } = known.get(subjectBinding.role) ?? lookAt(subjectBinding.role);
      if (allowing.length > 0) matches.push({ subjectBinding, rules: allowing });
      if (limiting.length > 0) narrow.push({ subjectBinding, rules: limiting });
    }
    if (matches.length > 0) allowed.push({ subject, matches });
    else {
      others.forEach((other, index) => {
        const found = subjectBindings.find(({ role }) => roleAllows(policy, role, other));
        if (found) instead[index]?.push(found);
      });
    }
    if (narrow.length === 0 || (inOneNamespace && matches.length > 0)) continue;
    // Access in one namespace does not hide a name limit in another.
    const scopes = new Set(matches.map(({ subjectBinding }) => subjectBinding.binding.namespace));
    if (!scopes.has(undefined) && narrow.some(({ subjectBinding }) => !scopes.has(subjectBinding.binding.namespace)))
      limited.push({ subject, matches: narrow });
  }
  return { allowed: withMasters(allowed), limited, instead };
}

function withMasters(holders: readonly AllowedSubject[]): readonly AllowedSubject[] {
  const subject: Subject = { kind: "Group", name: MASTERS };
  const at = holders.findIndex((each) => compareRefs(each.subject, subject) >= 0);
  const next = holders[at];
  if (next && compareRefs(next.subject, subject) === 0) return holders;
  return holders.toSpliced(next ? at : holders.length, 0, { subject, matches: [] });
}
