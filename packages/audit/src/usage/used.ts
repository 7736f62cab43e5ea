import {
  allowsSomeName,
  append,
  bindingsFor,
  generateRoles,
  type Identity,
  isSuperuser,
  isUrlRequest,
  matchesAmong,
  type MatrixTarget,
  namespaceOf,
  type Policy,
  type PolicyRule,
  type RbacObject,
  ruleAllows,
  ruleFor,
  signedIn,
  type Subject,
  uncovered,
  unique,
} from "@rolegraph/rbac";
import { isDefaultMatch } from "../default-policy.ts";
import { isGeneratedName } from "../generated-names.ts";
import type { Actor, Usage, Used } from "./log.ts";
import type { UnloggedPermission } from "./unlogged-permissions.ts";

/** The user or, without one, everyone who was in one of the groups. */
export function actorsOf({ actors }: Usage, user: string | undefined, groups: readonly string[]): Actor[] {
  return actors.filter((actor) =>
    user === undefined ? actor.groups.some((group) => groups.includes(group)) : actor.user === user,
  );
}

/** The groups that the user signed in with, beyond those that every such user is in. */
export function loggedGroups(usage: Usage, user: string | undefined): string[] {
  const implicit = signedIn(user).groups;
  return unique(actorsOf(usage, user, []).flatMap(({ groups }) => groups)).filter((group) => !implicit.includes(group));
}

/** How often one cell of a matrix was used. In a namespace's matrix, requests in other namespaces do not count. */
export function timesUsed(
  used: readonly Used[],
  target: MatrixTarget,
  verb: string,
  namespace: string | undefined,
): number {
  const cell: PolicyRule =
    "url" in target
      ? { nonResourceURLs: [target.url], verbs: [verb] }
      : { apiGroups: [target.group], resources: [target.resource], verbs: [verb] };
  const counts = ({ request }: Used): boolean =>
    (namespace === undefined || (namespaceOf(request) ?? namespace) === namespace) && ruleAllows(cell, request);
  return used.reduce((sum, each) => sum + (counts(each) ? each.count : 0), 0);
}

/** A request that a role is written for. `isPinned`: the permission was limited to these names, and must stay so. */
type Wanted = Pick<Used, "request" | "names"> & { readonly isPinned?: boolean };

/** The part of its members' requests that a group allows by itself. They made the others by their own name, or another group. */
export function usedThrough(policy: Policy, group: Identity, used: readonly Used[]): Wanted[] {
  return used.flatMap(({ request, names }): Wanted | [] => {
    const held = bindingsFor(policy, group, namespaceOf(request));
    if (isSuperuser(group) || matchesAmong(policy, held, request).length > 0) return { request, names };
    const allowed = matchesAmong(policy, held, request, allowsSomeName)
      .flatMap(({ rules }) => rules.flatMap(({ rule }) => rule.resourceNames ?? []))
      .filter((name) => names?.includes(name) ?? true);
    return allowed.length > 0 ? { request, names: unique(allowed), isPinned: true } : [];
  });
}

/** Roles and bindings that allow what was used or kept, but for what Kubernetes gives everyone who signs in. */
export function rolesForUsage(
  policy: Policy,
  subject: Subject,
  used: readonly Wanted[],
  kept: readonly UnloggedPermission[],
): RbacObject[] {
  const everyone = bindingsFor(policy, signedIn(undefined), undefined);
  const wanted = new Map<string | undefined, PolicyRule[]>();
  for (const { request, names, isPinned } of used) {
    if (matchesAmong(policy, everyone, request).some((match) => isDefaultMatch(policy, match))) continue;
    const limit =
      names && !isUrlRequest(request) && (isPinned === true || !names.some((name) => isGeneratedName(request, name)))
        ? { resourceNames: names.toSorted() }
        : {};
    append(wanted, namespaceOf(request), { ...ruleFor(request), ...limit });
  }
  for (const { namespace, rules } of kept) for (const rule of rules) append(wanted, namespace, rule);
  const everywhere = wanted.get(undefined) ?? [];
  const scopes = [...wanted].map(
    ([namespace, rules]) => [namespace, namespace === undefined ? rules : uncovered(rules, everywhere)] as const,
  );
  return generateRoles(policy, subject, new Map(scopes), "least");
}
