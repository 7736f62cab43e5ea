/** The filters of a context's history, as the command and the HTTP API take them. */
import { parseTime } from "@rolegraph/audit";
import {
  allowsSomeName,
  isUrlRequest,
  matchesVerb,
  Policy,
  type PolicyRule,
  ruleAllows,
  type Subject,
  userNameOf,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { identityParams, optional, optionalIdentity } from "./common.ts";
import { namespaceFilter } from "./namespace.ts";
import { resolveRequest } from "./request.ts";

export const historyParams = {
  ...identityParams,
  namespace: optional,
  verb: optional,
  resource: optional,
  subresource: optional,
  since: optional,
  until: optional,
};

export type HistoryParams = Partial<z.output<z.ZodMiniObject<typeof historyParams>>>;

export interface HistoryFilters {
  readonly since?: number;
  readonly until?: number;
  readonly isSubject?: (subject: Subject) => boolean;
  readonly inNamespace?: (namespace: string) => boolean;
  readonly isRule?: (rule: PolicyRule) => boolean;
}

/** `latest` gives the policy that tells a user's groups and a resource's full name. It is read only if one is named. */
export async function historyFilters(params: HistoryParams, latest: () => Promise<Policy>): Promise<HistoryFilters> {
  const { user, group = [], verb, resource, subresource, since, until } = params;
  const policy = user !== undefined || group.length > 0 || resource !== undefined ? await latest() : undefined;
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
  return {
    since: since === undefined ? undefined : parseTime(since, "The start"),
    until: until === undefined ? undefined : parseTime(until, "The end"),
    isSubject:
      identity &&
      ((subject) =>
        subject.kind === "Group" ? identity.groups.includes(subject.name) : userNameOf(subject) === identity.user),
    inNamespace: namespaceFilter(params.namespace),
    isRule: (verb ?? resource) === undefined ? undefined : allows,
  };
}
