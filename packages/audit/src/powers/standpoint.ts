/** What somebody holds in one scope, asked permission by permission through the engine's traversal. */
import { allowsSomeName, groupBy, roleBindingReach, rulesAllowing, splitResource, unique } from "@rolegraph/rbac";
import type { EffectiveRule, Holding, Match, Policy, ResourceRequest, Role, RuleTest } from "@rolegraph/rbac";

/** Any of these requests. */
export type Permission = readonly ResourceRequest[];

export const WRITE = "create update patch";
export const CHANGE = "update patch";

/** Lists are words with spaces between. */
export function permission(verbs: string, group: string, resources: string): Permission {
  return resources
    .split(" ")
    .flatMap((name) => verbs.split(" ").map((verb) => ({ verb, group, ...splitResource(name) })));
}

/** How far a permission is held. */
export interface Reach {
  /** Undefined for every name. */
  readonly names: readonly string[] | undefined;
  readonly matches: readonly Match[];
}

export function takesIn({ names }: Reach, name: string): boolean {
  return names === undefined || names.includes(name);
}

interface Ability {
  readonly rules: readonly EffectiveRule[];
  readonly names: readonly string[] | undefined;
}

/** A plain create carries no name, so a rule with names does not give it. */
const allowsForSomeName: RuleTest = (rule, request) =>
  allowsSomeName(rule, request) &&
  (!rule.resourceNames?.length ||
    request.verb !== "create" ||
    "subresource" in request ||
    rule.resourceNames.includes(""));

/** What each role gives of each permission. Thousands of subjects share a few roles, so it is worked out once. */
export class Abilities {
  readonly policy: Policy;
  private readonly known = new Map<
    Permission,
    { everywhere: Map<Role, Ability | null>; local: Map<Role, Ability | null>; localRequests: Permission }
  >();

  constructor(policy: Policy) {
    this.policy = policy;
  }

  /** `local`: through a RoleBinding, which gives nothing outside namespaces. */
  of(role: Role, wanted: Permission, local: boolean): Ability | null {
    let entry = this.known.get(wanted);
    if (!entry) {
      const localRequests = wanted.filter((request) => roleBindingReach(this.policy.catalog, request) !== "none");
      this.known.set(wanted, (entry = { everywhere: new Map(), local: new Map(), localRequests }));
    }
    const [requests, cache] = local ? [entry.localRequests, entry.local] : [wanted, entry.everywhere];
    if (requests.length === 0) return null;
    let ability = cache.get(role);
    if (ability === undefined) cache.set(role, (ability = this.work(role, requests)));
    return ability;
  }

  private work(role: Role, requests: Permission): Ability | null {
    let rules: EffectiveRule[] | undefined;
    for (const request of requests) {
      const found = rulesAllowing(this.policy, role, request, allowsForSomeName);
      if (found.length > 0) rules = rules ? [...rules, ...found] : found;
    }
    if (!rules) return null;
    const limits = rules.map(({ rule }) => rule.resourceNames);
    return {
      rules: unique(rules),
      names: limits.every((names) => names?.length && !names.includes(""))
        ? limits.flatMap((names) => names ?? [])
        : undefined,
    };
  }
}

/** In the place of a namespace: a RoleBinding in each one. No real namespace is called that. */
export const EVERY_NAMESPACE = "*";

export class Standpoint {
  readonly policy: Policy;
  /** Undefined for the whole cluster. */
  readonly namespace: string | undefined;
  /** Those of the namespace, and the cluster-wide ones. */
  readonly holdings: readonly Holding[];
  private readonly abilities: Abilities;

  constructor(abilities: Abilities, holdings: readonly Holding[], namespace: string | undefined) {
    this.abilities = abilities;
    this.policy = abilities.policy;
    this.holdings = holdings;
    this.namespace = namespace;
  }

  /** The one namespace that its namespaced permissions are confined to, if any. */
  get confinedTo(): string | undefined {
    return this.namespace === EVERY_NAMESPACE ? undefined : this.namespace;
  }

  reach(wanted: Permission): Reach | undefined {
    let matches: Match[] | undefined;
    let names: readonly string[] | undefined = [];
    for (const holding of this.holdings) {
      const ability = holding.role && this.abilities.of(holding.role, wanted, holding.binding.namespace !== undefined);
      if (!ability) continue;
      (matches ??= []).push({ holding, rules: ability.rules });
      names = names && ability.names && [...names, ...ability.names];
    }
    return matches && { names, matches };
  }

  /** Only if it is held for one of these names or, without any, for every name. That is all that it takes, so no limit is left. */
  reachFor(wanted: Permission, ...names: readonly string[]): Reach | undefined {
    const gives = ({ rule: { resourceNames } }: EffectiveRule): boolean =>
      !resourceNames?.length || names.some((name) => resourceNames.includes(name));
    const matches = this.reach(wanted)
      ?.matches.map(({ holding, rules }) => ({ holding, rules: rules.filter(gives) }))
      .filter(({ rules }) => rules.length > 0);
    return matches?.length ? { names: undefined, matches } : undefined;
  }
}

/** One match for each holding, so that a rule which gives two permissions is shown once. */
export function mergeMatches(matches: readonly Match[]): Match[] {
  return [...groupBy(matches, ({ holding }) => holding)].map(([holding, each]) => ({
    holding,
    rules: unique(each.flatMap(({ rules }) => rules)),
  }));
}
