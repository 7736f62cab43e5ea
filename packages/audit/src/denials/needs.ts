/** Fills in what a message leaves out. */
import {
  allBindingsFor,
  bindingsFor,
  formatResource,
  type Identity,
  isUrlRequest,
  joinWords,
  plainRulesOf,
  type Policy,
  type PolicyRule,
  realRequest,
  type Request,
  type ResourceRequest,
  ruleFor,
  signedInTo,
  splitResource,
  subjectOfUser,
  unique,
  verdictOf,
} from "@rolegraph/rbac";
import type { Denial } from "./denial.ts";
import type { Need } from "./diagnosis.ts";

export interface DenialContext {
  readonly user?: string;
  readonly group?: readonly string[];
  readonly namespace?: string;
  /** The finalizers of the owner that a refused blockOwnerDeletion is about. */
  readonly ownerRule?: PolicyRule;
}

export interface ResolvedDenial extends Need {
  /** Neither the message nor the context names the namespace, so `namespace` is a guess. */
  readonly namespaceUnknown?: boolean;
  /** What had to be assumed, or is still needed. */
  readonly notes: readonly string[];
}

/** A controller writes the status of the kinds that it manages, and those are the owners of what it creates. */
function likelyOwners(policy: Policy, identity: Identity, namespace: string | undefined): ResourceRequest[] {
  const owners = bindingsFor(policy, identity, namespace)
    .flatMap(({ role }) => (role ? plainRulesOf(policy, role) : []))
    .flatMap(({ apiGroups = [], resources = [] }) =>
      apiGroups.flatMap((group) =>
        resources
          .filter((name) => name.endsWith("/status"))
          .map((name) => ({ group, resource: splitResource(name).resource })),
      ),
    )
    .map((target) => ({ verb: "update", ...target, subresource: "finalizers", namespace }))
    .filter((request) => request.group.includes(".") && verdictOf(policy, identity, request) !== "yes");
  return [...new Map(owners.map((each) => [formatResource(each.group, each.resource), each])).values()];
}

function ownerRules(owners: readonly ResourceRequest[], notes: string[]): PolicyRule[] {
  const names = owners.map(({ group, resource }) => formatResource(group, resource));
  notes.push(
    names.length === 1
      ? `The message does not name the owner. ${names.join()} was assumed, since the subject writes its status.`
      : `The message does not name the owner. Give the owner's resource${names.length > 0 ? `, such as ${joinWords(names, 3, "or")}` : ""}.`,
  );
  return names.length === 1 ? owners.map(ruleFor) : [];
}

/** An informer lists before it watches, so the watch was wanted where the subject may list. */
function likelyScope(policy: Policy, identity: Identity, request: Request, notes: string[]): string | undefined {
  if (isUrlRequest(request) || policy.catalog.isClusterScoped(request.group, request.resource)) return undefined;
  const scopes = unique([undefined, ...allBindingsFor(policy, identity).map(({ binding }) => binding.namespace)]);
  const [namespace] = scopes.filter(
    (each) => verdictOf(policy, identity, { ...request, verb: "list", namespace: each }) === "yes",
  );
  notes.push(
    `The message names no namespace, so the request was taken to be ${namespace === undefined ? "cluster-wide" : `in ${namespace}`}. Give the namespace if it is another.`,
  );
  return namespace;
}

/** A kind that no API serves here is taken to have a regular plural. */
function resourceOfKind({ catalog }: Policy, group: string, kind: string): string {
  const regular = kind
    .toLowerCase()
    .replace(/(?<![aeiou])y$/, "ie")
    .replace(/(?<=s|x|ch|sh)$/, "e");
  return catalog.called(kind).find((each) => each.group === group)?.name ?? `${regular}s`;
}

/** Looks up what a message names by its kind, or without its API group. */
function withResources(policy: Policy, denial: Denial): Denial {
  const { request, rules = [], namesKinds, isOfProxy } = denial;
  const target = request && !isUrlRequest(request) ? request : undefined;
  if (isOfProxy && target)
    return { ...denial, request: { ...target, group: policy.catalog.called(target.resource)[0]?.group ?? "" } };
  if (!namesKinds) return denial;
  return {
    ...denial,
    request: target && { ...target, resource: resourceOfKind(policy, target.group, target.resource) },
    rules: rules.map((rule) => ({
      ...rule,
      resources: rule.resources?.map((name) =>
        name.replace(/^\w+/, (kind) => resourceOfKind(policy, rule.apiGroups?.[0] ?? "", kind)),
      ),
    })),
  };
}

export function resolveDenial(policy: Policy, given: Denial, context: DenialContext): ResolvedDenial {
  const denial = withResources(policy, given);
  const notes: string[] = [];
  const user = denial.user ?? context.user;
  // An account has no groups but its own, and those that are given with a user are that user's alone.
  const isMeant = subjectOfUser(user ?? "").kind === "User" && (context.user ?? user) === user;
  const identity = signedInTo(policy, user, [...(denial.groups ?? []), ...(isMeant ? (context.group ?? []) : [])]);
  let { request, namespace = denial.namespaced ? context.namespace : undefined } = denial;
  if (denial.scopeUnknown && request && !isUrlRequest(request)) {
    request = realRequest(policy.catalog, {
      ...request,
      namespace: context.namespace ?? likelyScope(policy, identity, request, notes),
    });
    namespace = request.namespace;
  }
  const namespaceUnknown = (denial.namespaced && namespace === undefined) || undefined;
  if (namespaceUnknown) {
    namespace = subjectOfUser(user ?? "").namespace ?? "default";
    notes.push(
      `The message names no namespace, so it was not judged. Give the namespace. Until then the roles are written for ${namespace}.`,
    );
  }
  const ofOwner = (): PolicyRule[] =>
    context.ownerRule ? [context.ownerRule] : ownerRules(likelyOwners(policy, identity, namespace), notes);
  const rules = denial.needsOwner ? ofOwner() : (denial.rules ?? (request ? [ruleFor(request)] : []));
  if (user === undefined && (rules.length > 0 || denial.needsOwner))
    notes.push("The message does not say who was refused. Name the user to get a role that allows the request.");
  return { policy, identity, namespace, namespaceUnknown, request, rules, notes, isOfProxy: denial.isOfProxy };
}
