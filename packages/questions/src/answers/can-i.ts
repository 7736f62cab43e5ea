import {
  denialHints,
  decide,
  grantsOf,
  bindingsFor,
  matchesBehind,
  realRequest,
  splitResource,
  type DenialHint,
  type Decision,
  type Grant,
  type Identity,
  type Policy,
  type Request,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { identityFrom, identityParams, optional, required } from "../params/common.ts";
import { requestParams, resolveRequest } from "../params/request.ts";
import { question } from "../question.ts";

export interface CanI extends Decision {
  readonly allowed: boolean;
  readonly identity: Identity;
  readonly request: Request;
  readonly notes: readonly string[];
  /** For a request that is not allowed: what nearly allows it. */
  readonly nearMisses: readonly DenialHint[];
}

function judge(policy: Policy, identity: Identity, request: Request, notes: readonly string[]): CanI {
  const decision = decide(policy, identity, request);
  const allowed = decision.verdict === "yes";
  return {
    allowed,
    ...decision,
    identity,
    request,
    notes,
    nearMisses: allowed ? [] : denialHints(policy, identity, request),
  };
}

export const canI = question({
  summary: "Whether a subject may make a request, with every grant that allows it.",
  params: z.object({ ...identityParams, ...requestParams }),
  answer({ policy }, params): CanI {
    const identity = identityFrom(params);
    const { request, notes } = resolveRequest(policy, params);
    return judge(policy, identity, request, notes);
  },
});

export interface Proof extends CanI {
  /** Grants that allow the verb for some names only. */
  readonly limited: readonly Grant[];
}

export const proof = question({
  summary: "What stands behind one cell of `access`. `apiGroup` and `resource`, or `url`, are the row's own.",
  params: z.object({
    ...identityParams,
    verb: required,
    apiGroup: optional,
    resource: optional,
    url: optional,
    name: optional,
    namespace: optional,
  }),
  answer({ policy }, params): Proof {
    const { verb, apiGroup: group = "", resource = "", url, name, namespace } = params;
    const identity = identityFrom(params);
    const request =
      url === undefined
        ? realRequest(policy.catalog, { verb, group, ...splitResource(resource), name, namespace })
        : { verb, path: url };
    const decision = judge(policy, identity, request, []);
    const behind = matchesBehind(
      policy,
      bindingsFor(policy, identity, namespace),
      url === undefined ? { group, resource } : { url },
      verb,
    );
    const limited = decision.verdict === "yes" ? [] : grantsOf(policy, behind);
    return { ...decision, limited };
  },
});
