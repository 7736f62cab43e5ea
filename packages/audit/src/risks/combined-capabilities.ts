/** What a person can do only through several groups together, such as bind from one and writing bindings from another. */
import {
  allowsSomeName,
  type BindingsByScope,
  bindingsFor,
  getOrCreate,
  type Identity,
  identityOf,
  isSuperuser,
  keyOf,
  knownMembers,
  listedGroupsOf,
  memoize,
  Policy,
  type Role,
  signedInTo,
  type Subject,
  type SubjectBinding,
  subjectOfUser,
  unique,
  withoutImplicitGroups,
} from "@rolegraph/rbac";
import { operatorPermissionsIn } from "../operators/offers.ts";
import { boundSubjects, CapabilityIndex } from "./capability-index.ts";
import { CHAINED_RULES } from "./capability-rules.ts";
import { HeldCapability } from "./held-capability.ts";
import { idOf, keyOfTarget } from "./risk-rule.ts";

const STEP_PERMISSIONS = CHAINED_RULES.flatMap(({ permissions }) => permissions);

const relevantRolesIn = memoize((policy: Policy) =>
  memoize((role: Role) =>
    policy
      .rulesOf(role)
      .some(
        ({ rule }) =>
          rule.verbs.some((verb) => verb.startsWith("impersonate")) ||
          [STEP_PERMISSIONS, operatorPermissionsIn(policy)].some((each) =>
            each.some((request) => allowsSomeName(rule, request)),
          ),
      ),
  ),
);

/** The scopes in which these bindings give something that a step takes, and whether that includes `escalate`. */
const relevanceIn = memoize((policy: Policy) =>
  memoize((scopes: BindingsByScope) => {
    const isRelevant = ({ role }: SubjectBinding): boolean => role !== undefined && relevantRolesIn(policy)(role);
    const relevant = [...scopes].filter(([, held]) => held.some(isRelevant));
    const roles = unique(relevant.flatMap(([, held]) => held.flatMap(({ role }) => role ?? [])));
    const escalates = roles.some((role) =>
      policy.rulesOf(role).some(({ rule }) => rule.verbs.includes("escalate") || rule.verbs.includes("*")),
    );
    return { scopes: new Set(relevant.map(([scope]) => scope)), escalates };
  }),
);

/** The user and the listed groups, as far as a binding names them. */
export function partsOfMember(policy: Policy, user: string): Subject[] {
  const groups = listedGroupsOf(policy, user).map((name): Subject => ({ kind: "Group", name }));
  return [subjectOfUser(user), ...groups].filter(
    (part) => policy.bindingsByScope(withoutImplicitGroups(part)).length > 0,
  );
}

function sharedScopes(policy: Policy, parts: readonly Subject[]): (string | undefined)[] {
  const held = parts.flatMap((part) => policy.bindingsByScope(withoutImplicitGroups(part)));
  const relevance = held.map(relevanceIn(policy));
  // With escalate, any role that one holds can be given the rules.
  const sets = relevance.some(({ escalates }) => escalates)
    ? held
    : relevance.map(({ scopes }) => scopes).filter(({ size }) => size > 0);
  if (sets.length < 2) return [];
  const isShared = (scope: string | undefined): boolean =>
    sets.filter((set) => set.has(scope) || set.has(undefined)).length > 1;
  return unique(sets.flatMap((set) => [...set.keys()])).filter(isShared);
}

export function gainsOf({ riskRule, to }: HeldCapability): string[] {
  return to.length === 0 ? [riskRule.name] : to.map((target) => `${riskRule.name} ${keyOfTarget(target)}`);
}

function combine(index: CapabilityIndex, user: string, parts: readonly Subject[]): HeldCapability[] {
  const { policy } = index;
  const heldBy = (identity: Identity, scope: string | undefined): HeldCapability[] =>
    index.inScope(bindingsFor(policy, identity, scope), scope);
  const alone = (scope: string | undefined): HeldCapability[] =>
    parts.flatMap((part) => heldBy(identityOf(part), scope));
  const scopes = sharedScopes(policy, parts);
  const everywhere = scopes.length > 0 ? alone(undefined) : [];
  if (everywhere.some(({ riskRule }) => riskRule.coversAll) || isSuperuser(signedInTo(policy, user))) return [];
  return scopes.flatMap((scope) => {
    const known = new Set([...everywhere, ...alone(scope)].flatMap(gainsOf));
    return heldBy(signedInTo(policy, user), scope).filter((each) => gainsOf(each).some((gain) => !known.has(gain)));
  });
}

/** People in the same groups share one result. */
const byParts = memoize((_: CapabilityIndex) => new Map<string, readonly HeldCapability[]>());

export function combinedCapabilities(index: CapabilityIndex, user: string): readonly HeldCapability[] {
  const parts = partsOfMember(index.policy, user);
  return parts.length < 2
    ? []
    : getOrCreate(byParts(index), parts.map(keyOf).join("\n"), () => combine(index, user, parts));
}

/** The known members who have such capabilities. One whom a binding names is the same object as in `boundSubjects`. */
export const combiningMembers = memoize((index: CapabilityIndex): readonly Subject[] => {
  const found = [...knownMembers(index.policy)]
    .filter((user) => combinedCapabilities(index, user).length > 0)
    .map(subjectOfUser);
  const bound = new Map(found.length > 0 ? boundSubjects(index.policy).map((subject) => [idOf(subject), subject]) : []);
  return found.map((subject) => bound.get(idOf(subject)) ?? subject);
});
