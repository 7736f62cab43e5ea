import {
  grantsOf,
  MASTERS,
  qualifiedName,
  unique,
  whoCan as holdersOf,
  whoCanAnywhere,
  type Gap,
  type Grant,
  type AllowedSubject,
  type Policy,
  type Request,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { flag, matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { requestParams, resolveRequest } from "../params/request.ts";
import { question } from "../question.ts";

export interface WhoCanItem {
  readonly subject: Subject;
  /** Allowed as `system:masters`, with or without grants. */
  readonly superuser?: boolean;
  readonly builtIn: boolean;
  readonly grants: readonly Grant[];
  /** Set when `grants` holds those of the first bindings only: the number of all. */
  readonly bindingCount?: number;
}

export interface WhoCan extends Page<WhoCanItem> {
  readonly request: Request;
  readonly notes: readonly string[];
  /** Subjects who may make the request only for other names. Paged with `items`. */
  readonly limited: Page<WhoCanItem & { readonly names: readonly string[] }>;
  /** How many of the subjects only Kubernetes' own bindings allow. */
  readonly builtIn: number;
  /** With any gap, there may be more subjects. */
  readonly gaps: readonly Gap[];
}

function isBuiltIn({ matches }: AllowedSubject): boolean {
  return matches.every(({ holding }) => holding.binding.builtIn);
}

function itemOf(policy: Policy, holder: AllowedSubject, bindings = Infinity): WhoCanItem {
  const { subject, matches } = holder;
  return {
    subject,
    superuser: (subject.kind === "Group" && subject.name === MASTERS) || undefined,
    builtIn: isBuiltIn(holder),
    grants: grantsOf(policy, matches.slice(0, bindings)),
    bindingCount: matches.length > bindings ? matches.length : undefined,
  };
}

export const whoCan = question({
  summary:
    "The subjects that may make a request. `anywhere` takes in every namespace; `bindings` caps each one's proofs.",
  params: z.object({
    ...requestParams,
    anywhere: flag,
    hideBuiltIn: flag,
    q: optional,
    bindings: paging.limit,
    ...paging,
  }),
  answer({ policy }, params): WhoCan {
    const { request, notes } = resolveRequest(policy, params.anywhere ? { ...params, namespace: undefined } : params);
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
