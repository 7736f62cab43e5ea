import {
  decide,
  denialHints,
  type Decision,
  type DenialHint,
  type Identity,
  type Policy,
  type Request,
} from "@rolegraph/rbac";
import { identityFrom, identityParams } from "../params/common.ts";
import { requestParams, resolveRequest } from "../params/request.ts";
import { question, RBAC_LISTS } from "../question.ts";

export const canI = question({
  summary: "Whether a subject may make a request, with every grant that allows it.",
  params: { ...identityParams, ...requestParams },
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "discovery"] },
  answer: (t) =>
    t.object({
      ...{ allowed: t.boolean, verdict: t.verdict, superuser: t.boolean, grants: t.grants, gaps: t.gaps },
      ...{ identity: t.identity, request: t.request, notes: t.texts },
      /** For a request that is not allowed: what nearly allows it. */
      nearMisses: t.hints,
    }),
  handler({ policy }, params) {
    const identity = identityFrom(params);
    const { request, notes } = resolveRequest(policy, params);
    return { ...judge(policy, identity, request), notes };
  },
});

export function judge(
  policy: Policy,
  identity: Identity,
  request: Request,
): Decision & { allowed: boolean; identity: Identity; request: Request; nearMisses: DenialHint[] } {
  const decision = decide(policy, identity, request);
  const allowed = decision.verdict === "yes";
  return { allowed, ...decision, identity, request, nearMisses: allowed ? [] : denialHints(policy, identity, request) };
}
