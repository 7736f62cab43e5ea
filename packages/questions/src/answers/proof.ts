import { bindingsFor, grantsOf, matchesBehind, realRequest, splitResource } from "@rolegraph/rbac";
import { identityFocus } from "../focus.ts";
import { identityFrom, identityParams, optional, required } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { affectsRequest } from "../unread.ts";
import { canI, explainDecision } from "./can-i.ts";

export const proof = question({
  summary: "What stands behind one cell of `access`. `apiGroup` and `resource`, or `url`, are the row's own.",
  params: {
    ...identityParams,
    verb: required,
    apiGroup: optional,
    resource: optional,
    url: optional,
    name: optional,
    namespace: optional,
  },
  meanings: {
    apiGroup: "The API group of the resource. Empty for the core group.",
    resource: "As the row of `access` has it.",
    url: "A path such as /metrics, in the place of a resource.",
  },
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "discovery"], isAffectedBy: affectsRequest, focus: identityFocus },
  // `limited` has the grants that allow the verb for some names only.
  answer: (t) => t.object({ ...canI.answer(t).shape, limited: t.grants }),
  handler(state, params) {
    const { policy } = state;
    const { verb, apiGroup: group = "", resource = "", url, name, namespace } = params;
    const identity = identityFrom(policy, params);
    const request =
      url === undefined
        ? realRequest(policy.catalog, { verb, group, ...splitResource(resource), name, namespace })
        : { verb, path: url };
    const decision = explainDecision(state, identity, request);
    const row = url === undefined ? { group, resource } : { url };
    const behind = decision.allowed ? [] : matchesBehind(policy, bindingsFor(policy, identity, namespace), row, verb);
    return { ...decision, notes: [], limited: grantsOf(policy, behind) };
  },
});

/** The API server's own verdict on a proof's request. */
export interface ServerVerdict {
  readonly allowed: boolean;
  readonly reason: string;
  readonly agrees: boolean;
  readonly explanation: string;
}
