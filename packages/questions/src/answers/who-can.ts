import {
  grantsOf,
  MASTERS,
  qualifiedName,
  unique,
  whoCan as holdersOf,
  whoCanAnywhere,
  type AllowedSubject,
  type Policy,
} from "@rolegraph/rbac";
import { filtering, flag, matcher, pageOf, paging } from "../params/common.ts";
import { requestParams, resolveRequest, type ResolvedRequest, type TypedRequest } from "../params/request.ts";
import { question, RBAC_LISTS } from "../question.ts";

function isBuiltIn({ matches }: AllowedSubject): boolean {
  return matches.every(({ holding }) => holding.binding.builtIn);
}

function itemOf(policy: Policy, holder: AllowedSubject, bindings = Infinity) {
  const { subject, matches } = holder;
  return {
    subject,
    superuser: (subject.kind === "Group" && subject.name === MASTERS) || undefined,
    builtIn: isBuiltIn(holder),
    grants: grantsOf(policy, matches.slice(0, bindings)),
    bindingCount: matches.length > bindings ? matches.length : undefined,
  };
}

function requestIn(policy: Policy, params: TypedRequest & { anywhere?: boolean }): ResolvedRequest {
  return resolveRequest(policy, params.anywhere ? { ...params, namespace: undefined } : params);
}

export const whoCan = question({
  summary:
    "The subjects that may make a request. `anywhere` takes in every namespace; `bindings` caps each one's proofs.",
  params: { ...requestParams, anywhere: flag, bindings: paging.limit },
  refinements: { hideBuiltIn: flag, ...filtering },
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "discovery"],
    focus: (policy, params) => ({
      kind: "request",
      request: requestIn(policy, params).request,
      anywhere: params.anywhere === true,
    }),
  },
  warmUp: () => ({ verb: "get", resource: "pods", anywhere: true, limit: 1, bindings: 1 }),
  answer(t) {
    // `bindingCount` is set when `grants` holds those of the first bindings only.
    const item = {
      subject: t.subject,
      superuser: t.flag,
      builtIn: t.boolean,
      grants: t.grants,
      bindingCount: t.optional(t.number),
    };
    return t.object({
      ...{ ...t.page(t.object(item)), request: t.request, notes: t.texts },
      /** Subjects who may make the request only for other names. Paged with `items`. */
      limited: t.object(t.page(t.object({ ...item, names: t.texts }))),
      /** How many of the subjects only Kubernetes' own bindings allow. */
      builtIn: t.number,
      /** With any gap, there may be more subjects. */
      gaps: t.gaps,
    });
  },
  handler({ policy }, params) {
    const { request, notes } = requestIn(policy, params);
    const { allowed, limited, gaps } = (params.anywhere ? whoCanAnywhere : holdersOf)(policy, request);
    const matches = matcher(params.q);
    let builtIn = 0;
    const shown = (holders: readonly AllowedSubject[]): AllowedSubject[] => {
      const [own, fromDefaults]: [AllowedSubject[], AllowedSubject[]] = [[], []];
      for (const holder of holders) {
        const list = isBuiltIn(holder) ? fromDefaults : own;
        if (list === fromDefaults) builtIn++;
        if (params.q === undefined || matches(qualifiedName(holder.subject))) list.push(holder);
      }
      return params.hideBuiltIn ? own : own.concat(fromDefaults);
    };
    return {
      ...pageOf(shown(allowed), params, (holder) => itemOf(policy, holder, params.bindings)),
      request,
      notes,
      limited: pageOf(shown(limited), params, (holder) => ({
        ...itemOf(policy, holder, params.bindings),
        names: unique(holder.matches.flatMap(({ rules }) => rules.flatMap(({ rule }) => rule.resourceNames ?? []))),
      })),
      builtIn,
      gaps,
    };
  },
});
