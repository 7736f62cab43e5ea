/** Why a refused request was nearly allowed. */
import { formatGroup, formatRef, joinWords, quoted } from "./format.ts";
import { gapOverRoleOf } from "./gaps.ts";
import { describeOrigin } from "./grant.ts";
import { type Identity, subjectOfUser, userNameOf } from "./identity.ts";
import type { Declared, ObjectRef, PolicyRule, SourceLocation } from "./model.ts";
import { explainFailures, nearMissesOf } from "./near-miss.ts";
import type { Policy } from "./policy.ts";
import { refOf, roleRefOf } from "./refs.ts";
import {
  allowsSomeName,
  isUrlRequest,
  namespaceOf,
  type Request,
  type ResourceRequest,
  ruleAllows,
  splitResource,
} from "./rule.ts";
import { closest } from "./spelling.ts";
import type { SubjectBinding } from "./subject-index.ts";
import { allBindingsFor, bindingsFor, roleAllows } from "./traversal.ts";
import { bindingsCounting } from "./who-can.ts";

/** The most telling first. */
export const HINT_CAUSES = [
  "feeder",
  "overwritten",
  "group",
  "resource",
  "name",
  "subject",
  "namespace",
  "missing-role",
  "subresource",
  "verb",
] as const;

export interface DenialHint {
  readonly cause: (typeof HINT_CAUSES)[number];
  readonly message: string;
  /** The object to look at. */
  readonly object: ObjectRef;
  readonly source?: SourceLocation;
}

const MAX_PER_CAUSE = 3;

function hint(cause: DenialHint["cause"], object: ObjectRef & Declared, message: string): DenialHint {
  return { cause, message, object: refOf(object), source: object.source };
}

/** How a rule that is held just fails the request. */
function mismatchOf(policy: Policy, rule: PolicyRule, request: Request): [DenialHint["cause"], string] | undefined {
  if (allowsSomeName(rule, request))
    return [
      "name",
      `allows the request only for ${joinWords(quoted(rule.resourceNames ?? []), 4)}${!isUrlRequest(request) && !request.name ? ", and this request carries no name" : ""}`,
    ];
  if (!isUrlRequest(request)) {
    const { apiGroups = [], resources = [] } = rule;
    const but = (changes: Partial<ResourceRequest>): boolean => allowsSomeName(rule, { ...request, ...changes });
    const named = resources.some((each) => splitResource(each).resource === request.resource);
    if (named && apiGroups.some((group) => but({ group }))) {
      return [
        "group",
        `names ${request.resource} under ${joinWords(quoted(apiGroups), 4)}, and the request is for the group "${formatGroup(request.group)}"`,
      ];
    }
    const others = resources.filter((each) => but({ subresource: undefined, ...splitResource(each) }));
    const sibling = others.find((each) => splitResource(each).resource === request.resource);
    if (sibling)
      return [
        "subresource",
        `allows the verb on ${sibling}, ${sibling.endsWith("/*") ? "which is no wildcard" : "and a subresource is a permission of its own"}`,
      ];
    const misspelt = others.find(
      (each) =>
        policy.catalog.called(each).some(({ name }) => name === request.resource) ||
        (!policy.catalog.find(request.group, each) && closest(each, [request.resource])),
    );
    if (misspelt) return ["resource", `says "${misspelt}", and the resource is "${request.resource}"`];
  }
  return rule.verbs.some((verb) => ruleAllows(rule, { ...request, verb }))
    ? ["verb", `allows only ${joinWords(rule.verbs, 6)}`]
    : undefined;
}

function* inBoundRoles(
  policy: Policy,
  subjectBindings: readonly SubjectBinding[],
  request: Request,
): Generator<DenialHint> {
  const seen = new Set<unknown>();
  for (const { binding, role } of subjectBindings) {
    if (!role && !gapOverRoleOf(policy, binding)) {
      yield hint(
        "missing-role",
        binding,
        `${formatRef(binding)} names ${formatRef(roleRefOf(binding))}, which is not there.`,
      );
    }
    if (!role || seen.has(role)) continue;
    seen.add(role);
    for (const aggregate of [...policy.graph.upstreamOf(role).keys()].filter(({ selectors }) => selectors)) {
      if (!aggregate.stored && aggregate.rules.some((rule) => ruleAllows(rule, request))) {
        yield hint(
          "overwritten",
          aggregate,
          `${aggregate.name} has a rule of its own that allows the request, but its feeders' rules replace that rule.`,
        );
      }
      for (const miss of nearMissesOf(policy, aggregate).filter((each) => roleAllows(policy, each.role, request))) {
        const why = explainFailures(miss.checks);
        yield hint(
          "feeder",
          miss.role,
          `${miss.role.name} would allow the request, but does not feed ${aggregate.name}: it ${why}.`,
        );
      }
    }
    for (const { rule, origins } of policy.rulesOf(role)) {
      const [cause, text] = mismatchOf(policy, rule, request) ?? [];
      if (cause && origins[0])
        yield hint(cause, describeOrigin(policy, origins[0]), `${formatRef(origins[0].role)} ${text ?? ""}.`);
    }
  }
}

function* elsewhere(policy: Policy, identity: Identity, request: Request): Generator<DenialHint> {
  const namespace = namespaceOf(request);
  for (const { binding, role } of allBindingsFor(policy, identity)) {
    if ((binding.namespace ?? namespace) === namespace || !roleAllows(policy, role, request)) continue;
    const reach =
      namespace === undefined
        ? "This request is cluster-wide, which takes a ClusterRoleBinding"
        : `The binding counts in ${binding.namespace ?? ""}, not in ${namespace}`;
    yield hint("namespace", binding, `${formatRef(binding)} gives the right rule. ${reach}.`);
  }
  const own = identity.user === undefined ? undefined : subjectOfUser(identity.user);
  for (const binding of own ? bindingsCounting(policy, namespace) : []) {
    const namesake = binding.subjects.find((each) => each.name === own?.name || userNameOf(each) === identity.user);
    if (!namesake || !roleAllows(policy, policy.roleOf(binding), request)) continue;
    yield hint(
      "subject",
      binding,
      `${formatRef(binding)} gives the right rule to a namesake, the ${formatRef(namesake)}.`,
    );
  }
}

/** The nearest misses of a request that is not allowed, the most telling first. */
export function denialHints(policy: Policy, identity: Identity, request: Request): DenialHint[] {
  const all = [
    ...inBoundRoles(policy, bindingsFor(policy, identity, namespaceOf(request)), request),
    ...elsewhere(policy, identity, request),
  ];
  const distinct = [...new Map(all.map((each) => [each.message, each])).values()];
  return HINT_CAUSES.flatMap((cause) => distinct.filter((each) => each.cause === cause).slice(0, MAX_PER_CAUSE));
}
