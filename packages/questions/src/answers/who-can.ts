import {
  idOf,
  type IndirectHolder,
  indirectHolders,
  notesOnUndescribed,
  resolveRequest,
  type TypedRequest,
} from "@rolegraph/audit";
import {
  type AllowedSubject,
  compareRefs,
  count,
  formatRef,
  type Gap,
  grantsOf,
  isUrlRequest,
  joinResource,
  keyOf,
  MASTERS,
  membersInWords,
  membersOf,
  namespaceOf,
  POD_STREAMS,
  type Policy,
  qualifiedName,
  type Request,
  type ResourceRequest,
  roleBindingScope,
  roleRefOf,
  splitResource,
  subjectOfUser,
  unique,
  userNameOf,
  whoCan,
  whoCanAnywhere,
  whoCanOnOwnNamespace,
  withMembers,
} from "@rolegraph/rbac";
import { type Focus, inputGaps, type SliceNeeds } from "@rolegraph/sources";
import { bindingsToUndefinedRoles, notesOnUndefinedRoles, outsideRbacOf, unjudgedIn } from "../doubt-notes.ts";
import { pageOf, remembering } from "../page.ts";
import { filtering, flag, paging, requestParams } from "../params/common.ts";
import { AUDIT_LISTS, type Call, question } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { notesOnNamespace } from "../unknown-namespaces.ts";
import { affectsRequest } from "../unread.ts";

type Params = TypedRequest & { anywhere?: boolean; indirect?: boolean };

/** For a verb, the others that reach the same end. */
const EQUIVALENT_VERBS = new Map([
  ["get", { verbs: ["list", "watch"], why: "returns the objects' contents too" }],
  ["list", { verbs: ["watch", "get"], why: "returns the objects' contents too" }],
  ["watch", { verbs: ["list", "get"], why: "returns the objects' contents too" }],
  ["update", { verbs: ["patch"], why: "changes objects too" }],
  ["patch", { verbs: ["update"], why: "changes objects too" }],
  ["delete", { verbs: ["deletecollection"], why: "deletes objects too" }],
]);

function equivalentsOf({ catalog }: Policy, request: ResourceRequest): { verb: string; why: string }[] {
  const { verb, resource, subresource = "" } = request;
  if (resource === "pods" && POD_STREAMS.includes(subresource)) {
    if (verb === "get") return [{ verb: "create", why: "is the verb that kubectl has always used" }];
    return verb === "create" ? [{ verb: "get", why: "is enough over WebSocket before Kubernetes 1.35" }] : [];
  }
  const { verbs = [], why = "" } = EQUIVALENT_VERBS.get(verb) ?? {};
  const served = catalog.find(request.group, joinResource(request))?.verbs ?? (subresource ? [] : verbs);
  return verbs.filter((each) => served.includes(each)).map((each) => ({ verb: each, why }));
}

/** The request, its subjects, and the further subjects of each equivalent verb. */
function subjectsFor(policy: Policy, params: Params) {
  const { anywhere } = params;
  const { request, notes } = resolveRequest(policy, anywhere ? { ...params, namespace: undefined } : params);
  const others = isUrlRequest(request) ? [] : equivalentsOf(policy, request);
  const direct = (anywhere ? whoCanAnywhere : whoCan)(
    policy,
    request,
    others.map(({ verb }) => verb),
  );
  const isOfNamespaces =
    !isUrlRequest(request) && !request.name && roleBindingScope(policy.catalog, request) === "own-namespace";
  const local =
    isOfNamespaces && (anywhere || params.namespace)
      ? whoCanOnOwnNamespace(policy, request, anywhere ? undefined : params.namespace)
      : undefined;
  const known = new Set(local && direct.allowed.map(({ subject }) => keyOf(subject)));
  const isNew = ({ subject }: AllowedSubject): boolean => !known.has(keyOf(subject));
  return {
    request,
    notes,
    allowed: withMembers(policy, direct.allowed),
    limited: withMembers(policy, [...direct.limited, ...(local?.limited.filter(isNew) ?? [])]),
    gaps: unique([...direct.gaps, ...(local?.gaps ?? [])]),
    equivalents: others.map((each, index) => ({ ...each, subjects: direct.instead[index] ?? [] })),
  };
}

function requestFocus(policy: Policy, params: Params): Focus | undefined {
  if (params.indirect) return undefined;
  const { verb, resource, subresource, name, namespace, anywhere = false } = params;

  const needs = (): SliceNeeds => {
    const { request, allowed, limited, equivalents } = subjectsFor(policy, params);
    const own = [...allowed, ...limited].flatMap(({ matches }) => matches.map(({ subjectBinding }) => subjectBinding));
    const resources = isUrlRequest(request)
      ? []
      : policy.catalog.inGroup(request.group).filter((each) => splitResource(each.name).resource === request.resource);
    // The answer's note rests on these.
    const inDoubt = [
      ...bindingsToUndefinedRoles(policy, (each) => anywhere || each === namespaceOf(request)),
      ...unjudgedIn(policy, namespaceOf(request), anywhere),
    ].flatMap((binding) => binding.subjects.map((subject) => ({ binding, subject })));
    return {
      roles: [],
      bindings: [...own, ...inDoubt, ...equivalents.flatMap(({ subjects }) => subjects)],
      resources,
      namespace,
      users: [...[...allowed, ...limited].map(({ subject }) => userNameOf(subject))],
    };
  };
  const key = JSON.stringify([verb, resource, subresource, name, namespace, anywhere]);
  return {
    keys: [`request ${key}`],
    slice: { about: `who can ${verb} ${joinResource({ resource, subresource })}`, needs },
  };
}

type Holder = AllowedSubject & { readonly way?: IndirectHolder };

function isBuiltIn({ matches, through, way }: Holder): boolean {
  // A person who joins one of Kubernetes' own groups is not Kubernetes.
  return (
    through === undefined &&
    (way ? way.fromDefaults : matches.every(({ subjectBinding }) => subjectBinding.binding.builtIn))
  );
}

/** Those who get there by steps and are not allowed already, and then the members of the groups among them. */
function indirectly(policy: Policy, request: Request, anywhere: boolean, allowed: readonly AllowedSubject[]): Holder[] {
  const known = new Set(allowed.map(({ subject }) => idOf(subject)));
  const own = waysFor(policy, [request, anywhere]).map((way): Holder => ({ subject: way.subject, matches: [], way }));
  const members = own.flatMap(({ subject: { kind, name }, way }) =>
    (kind === "Group" ? (membersOf(policy, name) ?? []) : []).map((user): Holder => ({
      subject: subjectOfUser(user),
      matches: [],
      through: name,
      way,
    })),
  );
  return [...own, ...members]
    .filter(({ subject }) => !known.has(idOf(subject)) && known.add(idOf(subject)))
    .sort((a, b) => compareRefs(a.subject, b.subject));
}

const waysFor = remembering((policy: Policy, [request, anywhere]: [Request, boolean]) =>
  indirectHolders(policy, request, anywhere),
);

function itemOf(policy: Policy, holder: Holder, bindings = Infinity) {
  const { subject, matches, through, way } = holder;
  return {
    subject,
    through,
    superuser: (subject.kind === "Group" ? subject.name : through) === MASTERS || undefined,
    builtIn: isBuiltIn(holder),
    grants: grantsOf(policy, matches.slice(0, bindings)),
    bindingCount: matches.length > bindings ? matches.length : undefined,
    steps: way?.steps(),
    members: membersInWords(policy, subject),
  };
}

/** The names to which a subject is limited: those in its rules or, for a Namespace, that of the RoleBinding. */
function namesOf(policy: Policy, request: Request, { matches }: AllowedSubject): string[] {
  const isOfNamespaces = !isUrlRequest(request) && roleBindingScope(policy.catalog, request) === "own-namespace";
  return unique(
    matches.flatMap(({ subjectBinding: { binding }, rules }) =>
      isOfNamespaces && !request.name && binding.namespace
        ? binding.namespace
        : rules.flatMap(({ rule }) => rule.resourceNames ?? []),
    ),
  );
}

export const whoCanQuestion = question({
  summary:
    "The subjects that may make a request. `anywhere` takes in every namespace; `indirect` adds those who get there by steps; `bindings` caps each one's proofs.",
  params: { ...requestParams, anywhere: flag, indirect: flag, bindings: paging.limit },
  refinements: { hideBuiltIn: flag, ...filtering },
  meanings: {
    anywhere: "Takes in every namespace.",
    indirect: "Adds the subjects that get there by steps of escalation.",
    bindings: "The most bindings to give as proof for each subject.",
  },
  cost: "quick",
  slowWith: "indirect",
  dependsOn: {
    lists: [...AUDIT_LISTS, "discovery"],
    // A step may be taken in any namespace, and lead to any account.
    isAffectedBy: (gap: Gap, call: Call<Params>, answer: { gaps: readonly Gap[]; request: Request }) =>
      (call.params.indirect === true && gap.type !== "discovery") || affectsRequest(gap, call, answer),
    namespace: ({ anywhere }: Params, { request }: { request: Request }) =>
      anywhere ? undefined : namespaceOf(request),
    focus: requestFocus,
  },
  warmUp: () => ({ verb: "get", resource: "pods", anywhere: true, limit: 1, bindings: 1 }),
  answer(t) {
    // `bindingCount` is set when `grants` holds those of the first bindings only.
    const item = {
      subject: t.subject,
      /** For a group's known member whom no binding names: that group. */
      through: t.maybeText,
      superuser: t.flag,
      builtIn: t.boolean,
      grants: t.grants,
      bindingCount: t.optional(t.number),
      /** With `indirect`, for a subject that no rule allows the request: the way there. Its `grants` are empty. */
      steps: t.optional(t.list(t.step)),
      /** For a group: how many members are known, in words. */
      members: t.maybeText,
    };
    return t.object({
      ...t.page(t.object(item)),
      request: t.request,
      notes: t.texts,
      /** Subjects who may make the request only for other names. Paged with `items`. */
      limited: t.object(t.page(t.object({ ...item, names: t.texts }))),
      /** How many subjects there are of each sort, before `q` and `hideBuiltIn` narrow them. */
      counts: t.object({ allowed: t.number, limited: t.number, indirect: t.optional(t.number) }),
      /** Users with an EKS access policy in that scope, which may allow the request outside RBAC. */
      outsideRbac: t.list(t.object({ user: t.text, policy: t.accessPolicy })),
      /** Other verbs that reach the same end, each with the number of further subjects that have it. */
      equivalents: t.list(
        t.object({
          ...{ verb: t.text, count: t.number, message: t.text },
          /** As many of them as `limit` allows. */
          holders: t.list(t.object({ subject: t.subject, routes: t.texts })),
        }),
      ),
      /** How many of the subjects only Kubernetes' own bindings allow. */
      builtIn: t.number,
      /** With any gap, there may be more subjects. */
      gaps: t.gaps,
    });
  },
  handler(state, params) {
    const { policy } = state;
    const { request, notes, allowed, limited, gaps, equivalents } = subjectsFor(policy, params);
    const matches = matcher(params.q);
    const byStep = params.indirect ? indirectly(policy, request, params.anywhere === true, allowed) : undefined;
    let builtIn = 0;
    const shown = (holders: readonly Holder[]): Holder[] => {
      const [own, fromDefaults]: [Holder[], Holder[]] = [[], []];
      for (const holder of holders) {
        const list = isBuiltIn(holder) ? fromDefaults : own;
        if (list === fromDefaults) builtIn++;
        if (params.q === undefined || matches(qualifiedName(holder.subject))) list.push(holder);
      }
      return params.hideBuiltIn ? own : own.concat(fromDefaults);
    };
    return {
      ...pageOf(shown(byStep ? [...allowed, ...byStep] : allowed), params, (holder) =>
        itemOf(policy, holder, params.bindings),
      ),
      request,
      notes: [
        ...notes,
        ...(params.indirect ? notesOnUndescribed(policy) : []),
        ...notesOnNamespace(state, params.anywhere ? undefined : namespaceOf(request)),
        ...notesOnUndefinedRoles(policy, (each) => params.anywhere === true || each === namespaceOf(request)),
      ],
      limited: pageOf(shown(limited), params, (holder) => ({
        ...itemOf(policy, holder, params.bindings),
        names: namesOf(policy, request, holder),
      })),
      counts: { allowed: allowed.length, limited: limited.length, indirect: byStep?.length },
      outsideRbac: outsideRbacOf(unjudgedIn(policy, namespaceOf(request), params.anywhere)),
      equivalents: equivalents
        .filter(({ subjects }) => subjects.length > 0)
        .map(({ verb, why, subjects }) => ({
          verb,
          count: subjects.length,
          message: `${count(subjects.length, "more subject")} may ${verb}, which ${why}.`,
          holders: subjects.slice(0, params.limit).map(({ subject, binding }) => ({
            subject,
            routes: [`${formatRef(binding)} → ${formatRef(roleRefOf(binding))}`],
          })),
        })),
      builtIn,
      gaps: [...gaps, ...inputGaps(state)],
    };
  },
});
