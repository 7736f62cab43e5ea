import {
  decide,
  denialHints,
  namespaceOf,
  type Decision,
  type DenialHint,
  type Identity,
  type Request,
} from "@rolegraph/rbac";
import { inputGaps, verdictIn, type State } from "@rolegraph/sources";
import { identityFrom, identityParams } from "../params/common.ts";
import { notesOnNamespace } from "../params/namespace.ts";
import { requestParams, resolveRequest } from "../params/request.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { affectsRequest } from "../unread.ts";

export const canI = question({
  summary: "Whether a subject may make a request, with every grant that allows it.",
  params: { ...identityParams, ...requestParams },
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "discovery"],
    isAffectedBy: affectsRequest,
    namespace: (_: unknown, { allowed, request }: { allowed: boolean; request: Request }) =>
      allowed ? undefined : namespaceOf(request),
  },
  answer: (t) =>
    t.object({
      ...{ allowed: t.boolean, verdict: t.verdict, superuser: t.boolean, grants: t.grants, gaps: t.gaps },
      ...{ identity: t.identity, request: t.request, notes: t.texts },
      /** For a request that is not allowed: what nearly allows it. */
      nearMisses: t.hints,
    }),
  handler(state, params) {
    const identity = identityFrom(state.policy, params);
    const { request, notes } = resolveRequest(state.policy, params);
    return { ...judge(state, identity, request), notes: [...notes, ...notesOnNamespace(state, namespaceOf(request))] };
  },
});

export function judge(
  state: State,
  identity: Identity,
  request: Request,
): Decision & { allowed: boolean; identity: Identity; request: Request; nearMisses: DenialHint[] } {
  const { policy } = state;
  const { gaps, ...rest } = decide(policy, identity, request);
  const decision = { ...rest, verdict: verdictIn(state, identity, request), gaps: [...gaps, ...inputGaps(state)] };
  const allowed = decision.verdict === "yes";
  return { allowed, ...decision, identity, request, nearMisses: allowed ? [] : denialHints(policy, identity, request) };
}
