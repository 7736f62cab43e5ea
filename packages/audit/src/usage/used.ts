import {
  append,
  bindingsFor,
  generateRoles,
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
import type { UnloggedPermission } from "./unlogged-permissions.ts";
import type { Actor, Usage, Used } from "./log.ts";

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

/** Roles and bindings that allow what was used or kept, but for what Kubernetes gives everyone who signs in. */
export function rolesForUsage(
  policy: Policy,
  subject: Subject,
  used: readonly Used[],
  kept: readonly UnloggedPermission[],
): RbacObject[] {
  const everyone = bindingsFor(policy, signedIn(undefined), undefined);
  const wanted = new Map<string | undefined, PolicyRule[]>();
  for (const { request, names } of used) {
    if (matchesAmong(policy, everyone, request).some((match) => isDefaultMatch(policy, match))) continue;
    const limit =
      names && !isUrlRequest(request) && !names.some((name) => isGeneratedName(request, name))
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
