/** What the questions about a context's history share. */
import { parseTime, resolveRequest } from "@rolegraph/audit";
import { allowsSomeName, isUrlRequest, matchesVerb, type PolicyRule, ruleAllows, userNameOf } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import type { History, HistoryChanges, Inputs } from "./inputs.ts";
import { NAMESPACE_PATTERNS, optionalIdentity } from "./params/common.ts";
import { historyParams } from "./params/history.ts";
import { namespaceFilter } from "./params/namespace.ts";

export const ABOUT_HISTORY = {
  params: historyParams,
  needs: ["history"],
  takes: ["auditLog"],
  isStateless: () => true,
  meanings: { namespace: NAMESPACE_PATTERNS },
  cost: "slow",
  dependsOn: { lists: [] },
} as const;

export function changesIn(
  { history, auditLog }: Inputs & { readonly history: History },
  params: z.output<z.ZodMiniObject<typeof historyParams>>,
): HistoryChanges {
  const { user, group = [], verb, resource, subresource, since, until } = params;
  const policy = user !== undefined || group.length > 0 || resource !== undefined ? history.latestPolicy() : undefined;
  const identity = policy && optionalIdentity(policy, params);
  const request =
    policy && resource !== undefined
      ? resolveRequest(policy, { verb: verb ?? "get", resource, subresource }).request
      : undefined;
  const allows = (rule: PolicyRule): boolean => {
    if (!request) return verb === undefined || matchesVerb(rule, verb);
    const verbs = verb === undefined ? rule.verbs : [verb];
    return verbs.some((each) =>
      (!isUrlRequest(request) && request.name ? ruleAllows : allowsSomeName)(rule, { ...request, verb: each }),
    );
  };
  return history.changes({
    since: since === undefined ? undefined : parseTime(since, "The start"),
    until: until === undefined ? undefined : parseTime(until, "The end"),
    isSubject:
      identity &&
      ((subject) =>
        subject.kind === "Group" ? identity.groups.includes(subject.name) : userNameOf(subject) === identity.user),
    inNamespace: namespaceFilter(params.namespace),
    isRule: (verb ?? resource) === undefined ? undefined : allows,
    writes: auditLog?.writes,
  });
}
