import { resolveRequest } from "@rolegraph/audit";
import {
  decide,
  type Decision,
  type DenialHint,
  denialHints,
  type Identity,
  MASTERS,
  type Membership,
  membershipsOf,
  namespaceOf,
  type Request,
} from "@rolegraph/rbac";
import { gapsOverUser, inputGaps, type State, verdictIn } from "@rolegraph/sources";
import { notesOnGroups } from "../doubt-notes.ts";
import { identityFrom, identityParams, requestParams } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { notesOnNamespace } from "../unknown-namespaces.ts";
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
      /** For the groups among `grants` that a member list puts the user in: where it says so. */
      memberships: t.list(t.membership),
    }),
  handler(state, params) {
    const identity = identityFrom(state.policy, params);
    const { request, notes } = resolveRequest(state.policy, params);
    const decision = explainDecision(state, identity, request);
    const doubts = decision.allowed ? [] : notesOnGroups(state.policy, identity, request);
    return {
      ...decision,
      notes: [...notes, ...notesOnNamespace(state, namespaceOf(request)), ...doubts],
    };
  },
});

export function explainDecision(
  state: State,
  identity: Identity,
  request: Request,
): Decision & {
  allowed: boolean;
  identity: Identity;
  request: Request;
  nearMisses: DenialHint[];
  memberships: Membership[];
} {
  const { policy } = state;
  const { gaps, ...rest } = decide(policy, identity, request);
  const unknown = rest.verdict === "yes" ? [] : gapsOverUser(policy, identity, namespaceOf(request));
  const decision = {
    ...rest,
    verdict: verdictIn(state, identity, request),
    gaps: [...gaps, ...inputGaps(state), ...unknown],
  };
  const listed = identity.user === undefined ? [] : membershipsOf(policy, identity.user);
  const memberships = listed.filter(
    ({ group }) =>
      group === MASTERS || rest.grants.some(({ subject }) => subject.kind === "Group" && subject.name === group),
  );
  const allowed = decision.verdict === "yes";
  return {
    allowed,
    ...decision,
    identity,
    request,
    nearMisses: allowed ? [] : denialHints(policy, identity, request),
    memberships,
  };
}
