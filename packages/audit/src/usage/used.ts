import {
  append,
  bindingsFor,
  generateRoles,
  isUrlRequest,
  matchesAmong,
  namespaceOf,
  ruleAllows,
  ruleFor,
  signedIn,
  uncovered,
  type MatrixTarget,
  type Policy,
  type PolicyRule,
  type RbacObject,
  type Subject,
} from "@rolegraph/rbac";
import { isDefaultMatch } from "../default-policy.ts";
import type { Actor, Usage, Used } from "./log.ts";

/** Their names are made up anew each time, so a role that named them would soon stop working. */
const GENERATED_NAMES = new Set([
  "pods",
  "replicasets",
  "jobs",
  "events",
  "endpointslices",
  "controllerrevisions",
  "certificatesigningrequests",
]);

/** The user or, without one, everyone who was in one of the groups. */
export function actorsOf({ actors }: Usage, user: string | undefined, groups: readonly string[]): Actor[] {
  return actors.filter((actor) =>
    user === undefined ? actor.groups.some((group) => groups.includes(group)) : actor.user === user,
  );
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

/** Roles and bindings that allow what was used, but for what Kubernetes gives everyone who signs in. */
export function rolesForUsage(policy: Policy, subject: Subject, used: readonly Used[]): RbacObject[] {
  const everyone = bindingsFor(policy, signedIn(undefined), undefined);
  const wanted = new Map<string | undefined, PolicyRule[]>();
  for (const { request, names } of used) {
    if (matchesAmong(policy, everyone, request).some((match) => isDefaultMatch(policy, match))) continue;
    const limit =
      names && !isUrlRequest(request) && !GENERATED_NAMES.has(request.resource)
        ? { resourceNames: names.toSorted() }
        : {};
    append(wanted, namespaceOf(request), { ...ruleFor(request), ...limit });
  }
  const everywhere = wanted.get(undefined) ?? [];
  const scopes = [...wanted].map(
    ([namespace, rules]) => [namespace, namespace === undefined ? rules : uncovered(rules, everywhere)] as const,
  );
  return generateRoles(policy, subject, new Map(scopes), "least");
}
