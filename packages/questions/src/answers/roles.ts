import {
  compareRefs,
  memoize,
  qualifiedName,
  refOf,
  type LabelSelector,
  type Labels,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  type Role,
  type RoleKind,
  type SourceLocation,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { flag, matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { findRole } from "../params/lookup.ts";
import { question } from "../question.ts";

/** Enough about a role to show it in a list or a graph. */
export interface RoleSummary extends ObjectRef<RoleKind> {
  readonly aggregated: boolean;
  readonly builtIn: boolean;
  readonly ruleCount: number;
  readonly feederCount: number;
}

export function roleSummaryOf(policy: Policy, role: Role): RoleSummary {
  return {
    kind: role.kind,
    name: role.name,
    namespace: role.namespace,
    aggregated: role.selectors !== undefined,
    builtIn: role.builtIn === true,
    ruleCount: policy.rulesOf(role).length,
    feederCount: policy.graph.feedersOf(role).length,
  };
}

/** Aggregated roles first, then the user's own, then the built-in ones. */
export const rolesInOrder = memoize((policy: Policy): readonly Role[] => {
  const rank = (role: Role): number => (role.selectors ? 0 : role.builtIn ? 2 : 1);
  return policy.snapshot.roles.toSorted((a, b) => rank(a) - rank(b) || compareRefs(a, b));
});

export interface RoleItem extends ObjectRef<RoleKind> {
  /** Effective rules. */
  readonly rules: readonly PolicyRule[];
  /** The names of its direct feeders. */
  readonly feeders: readonly string[];
  readonly selectors?: readonly LabelSelector[];
  readonly labels?: Labels;
  readonly builtIn: boolean;
  readonly derivedFrom?: string;
  readonly source?: SourceLocation;
}

export const roles = question({
  summary: "Every role, or one, with its effective rules and its feeders.",
  params: z.object({ role: optional, namespace: optional, ...paging }),
  answer({ policy }, { role: name, namespace, ...page }): Page<RoleItem> {
    const chosen = name === undefined ? rolesInOrder(policy) : [findRole(policy, { role: name, namespace })];
    return pageOf(chosen, page, (role) => ({
      ...refOf(role),
      rules: policy.rulesOf(role).map(({ rule }) => rule),
      feeders: policy.graph.feedersOf(role).map((feeder) => feeder.name),
      selectors: role.selectors,
      labels: role.labels,
      builtIn: role.builtIn === true,
      derivedFrom: role.derivedFrom,
      source: role.source,
    }));
  },
});

export const roleList = question({
  summary: "Roles by name, without their rules.",
  params: z.object({ q: optional, hideBuiltIn: flag, clusterOnly: flag, ...paging }),
  answer({ policy }, { q, hideBuiltIn, clusterOnly, ...page }): Page<RoleSummary> & { builtIn: number } {
    const matches = matcher(q);
    const found = rolesInOrder(policy).filter(
      (role) => !(clusterOnly && role.kind === "Role") && matches(qualifiedName(role)),
    );
    // view, edit and admin stay: they are where everyone else's roles end up.
    const own = found.filter((role) => !role.builtIn || role.selectors);
    return {
      ...pageOf(hideBuiltIn ? own : found, page, (role) => roleSummaryOf(policy, role)),
      builtIn: found.length - own.length,
    };
  },
});
