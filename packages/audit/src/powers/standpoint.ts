/** What somebody holds in one scope, asked permission by permission through the engine's traversal. */
import {
  allowsSomeName,
  ensure,
  groupBy,
  memoize,
  roleBindingReach,
  rulesAllowing,
  splitResource,
  unique,
} from "@rolegraph/rbac";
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

/** What one role gives of each permission, through one kind of binding. Thousands of subjects share a few roles. */
class RoleAbilities {
  private readonly known = new Map<Permission, Ability | null>();
  private readonly policy: Policy;
  private readonly role: Role;
  private readonly local: boolean;
  /** The resources that its rules name, so that most requests need no look at them. Undefined if one is a wildcard. */
  private readonly mentioned: ReadonlySet<string> | undefined;

  constructor(policy: Policy, role: Role, local: boolean) {
    this.policy = policy;
    this.role = role;
    this.local = local;
    const words = new Set<string>();
    for (const { rule } of policy.rulesOf(role)) {
      for (const word of rule.resources ?? [])
        if (!word.startsWith("selfsubject")) words.add(splitResource(word).resource);
    }
    this.mentioned = words.has("*") ? undefined : words;
  }

  /** Everybody holds several roles that give only URLs and reviews of themselves. */
  get isIdle(): boolean {
    return this.mentioned?.size === 0;
  }

  of(wanted: Permission): Ability | null {
    let ability = this.known.get(wanted);
    if (ability !== undefined) return ability;
    if (this.mentioned && !overlaps(this.mentioned, resourcesOf(wanted))) return null;
    this.known.set(wanted, (ability = this.work(wanted)));
    return ability;
  }

  private work(wanted: Permission): Ability | null {
    const found = new Set<EffectiveRule>();
    for (const request of wanted) {
      if (
        this.mentioned?.has(request.resource) === false ||
        (this.local && roleBindingReach(this.policy.catalog, request) === "none")
      )
        continue;
      for (const rule of rulesAllowing(this.policy, this.role, request, allowsForSomeName)) found.add(rule);
    }
    if (found.size === 0) return null;
    const rules = [...found];
    const limits = rules.map(({ rule }) => rule.resourceNames);
    return {
      rules,
      names: limits.every((names) => names?.length && !names.includes(""))
        ? limits.flatMap((names) => names ?? [])
        : undefined,
    };
  }
}

function overlaps(mentioned: ReadonlySet<string>, resources: readonly string[]): boolean {
  for (const resource of resources) if (mentioned.has(resource)) return true;
  return false;
}

const resourcesOf = memoize((wanted: Permission) => unique(wanted.map(({ resource }) => resource)));
const abilitiesIn = memoize((_: Policy) => ({
  everywhere: new Map<Role, RoleAbilities>(),
  local: new Map<Role, RoleAbilities>(),
}));

/** In the place of a namespace: a RoleBinding in each one. No real namespace is called that. */
export const EVERY_NAMESPACE = "*";

export class Standpoint {
  readonly policy: Policy;
  /** Undefined for the whole cluster. */
  readonly namespace: string | undefined;
  /** Those of the namespace, and the cluster-wide ones. */
  readonly holdings: readonly Holding[];
  private readonly abilities: { readonly holding: Holding; readonly role: RoleAbilities }[] = [];

  constructor(policy: Policy, holdings: readonly Holding[], namespace: string | undefined) {
    const { everywhere, local } = abilitiesIn(policy);
    for (const holding of holdings) {
      const { role } = holding;
      const isLocal = holding.binding.namespace !== undefined;
      const abilities =
        role && ensure(isLocal ? local : everywhere, role, () => new RoleAbilities(policy, role, isLocal));
      if (abilities && !abilities.isIdle) this.abilities.push({ holding, role: abilities });
    }
    this.policy = policy;
    this.holdings = holdings;
    this.namespace = namespace;
  }

  /** The one namespace that its namespaced permissions are confined to, if any. */
  get confinedTo(): string | undefined {
    return this.namespace === EVERY_NAMESPACE ? undefined : this.namespace;
  }

  reach(wanted: Permission): Reach | undefined {
    let matches: Match[] | undefined;
    let names: readonly string[] | undefined;
    for (const { holding, role } of this.abilities) {
      const ability = role.of(wanted);
      if (!ability) continue;
      names = matches ? names && ability.names && [...names, ...ability.names] : ability.names;
      const match = { holding, rules: ability.rules };
      // An array that is pushed to while empty takes room for 17.
      if (matches) matches.push(match);
      else matches = [match];
    }
    return matches && { names, matches };
  }

  /** Only if it is held for one of these names or, without any, for every name. That is all that it takes, so no limit is left. */
  reachFor(wanted: Permission, ...names: readonly string[]): Reach | undefined {
    const gives = ({ rule: { resourceNames } }: EffectiveRule): boolean =>
      !resourceNames?.length || names.some((name) => resourceNames.includes(name));
    const reach = this.reach(wanted);
    if (!reach || reach.matches.every(({ rules }) => rules.every(gives)))
      return reach && { names: undefined, matches: reach.matches };
    const matches = reach.matches
      .map(({ holding, rules }) => ({ holding, rules: rules.filter(gives) }))
      .filter(({ rules }) => rules.length > 0);
    return matches.length > 0 ? { names: undefined, matches } : undefined;
  }
}

/** One match for each holding, so that a rule which gives two permissions is shown once. */
export function mergeMatches(matches: readonly Match[]): readonly Match[] {
  if (matches.length < 2) return matches;
  return [...groupBy(matches, ({ holding }) => holding)].map(([holding, each]) => ({
    holding,
    rules: unique(each.flatMap(({ rules }) => rules)),
  }));
}
