/** What somebody holds in one scope, asked permission by permission through the engine's traversal. */
import {
  allowsSomeName,
  Catalog,
  type EffectiveRule,
  getOrCreate,
  groupBy,
  type Match,
  memoize,
  type Policy,
  type PolicyRule,
  type Role,
  roleBindingScope,
  rulesAllowing,
  type RuleTest,
  type Snapshot,
  splitResource,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { type OperatorPlace, operatorPlaceOf } from "../operators/offers.ts";
import type { Permission } from "./permission.ts";
import type { StepTarget } from "./step-target.ts";

/** How far a permission is held. */
export interface HeldPermission {
  /** Undefined for every name. */
  readonly names: readonly string[] | undefined;
  /** Where a step needs only one of several objects: those of them that are held, unless any name is. */
  readonly among?: readonly string[];
  readonly matches: readonly Match[];
  /** What was asked for. */
  readonly wanted?: Permission;
}

export function coversName({ names }: HeldPermission, name: string): boolean {
  return names === undefined || names.includes(name);
}

export function isNamedRule({ rule: { resourceNames } }: EffectiveRule): boolean {
  return Boolean(resourceNames?.length && !resourceNames.includes(""));
}

export function hasWildcard({ verbs, apiGroups, resources }: PolicyRule): boolean {
  return (
    resources !== undefined && (verbs.includes("*") || resources.includes("*") || apiGroups?.includes("*") === true)
  );
}

const starred = memoize((rules: readonly EffectiveRule[]) => rules.filter(({ rule }) => hasWildcard(rule)));

interface RolePermission {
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
class RolePermissions {
  private readonly known = new Map<Permission, RolePermission | null>();
  /** The resources that the role's rules name, for skipping most requests. Undefined if one is a wildcard. */
  private readonly mentioned: ReadonlySet<string> | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly role: Role,
    private readonly local: boolean,
  ) {
    const words = new Set<string>();
    for (const { rule } of policy.rulesOf(role)) {
      for (const word of rule.resources ?? [])
        if (!word.startsWith("selfsubject")) words.add(splitResource(word).resource);
    }
    this.mentioned = words.has("*") ? undefined : words;
  }

  /** Everybody holds several roles that give only URLs and reviews of themselves. */
  get isHarmless(): boolean {
    return this.mentioned?.size === 0;
  }

  of(wanted: Permission): RolePermission | null {
    let given = this.known.get(wanted);
    if (given !== undefined) return given;
    if (this.mentioned && !overlaps(this.mentioned, resourcesOf(wanted))) return null;
    this.known.set(wanted, (given = this.work(wanted)));
    return given;
  }

  private work(wanted: Permission): RolePermission | null {
    const found = new Set<EffectiveRule>();
    for (const request of wanted) {
      if (
        this.mentioned?.has(request.resource) === false ||
        (this.local && roleBindingScope(this.policy.catalog, request) === "none")
      )
        continue;
      for (const rule of rulesAllowing(this.policy, this.role, request, allowsForSomeName)) found.add(rule);
    }
    if (found.size === 0) return null;
    // The first rule is the one that a risk cites, so it must be one that gives the most.
    const rules = [...found].sort((a, b) => Number(isNamedRule(a)) - Number(isNamedRule(b)));
    return {
      rules,
      names: rules.every(isNamedRule) ? rules.flatMap(({ rule }) => rule.resourceNames ?? []) : undefined,
    };
  }
}

function overlaps(mentioned: ReadonlySet<string>, resources: readonly string[]): boolean {
  for (const resource of resources) if (mentioned.has(resource)) return true;
  return false;
}

const resourcesOf = memoize((wanted: Permission) => unique(wanted.map(({ resource }) => resource)));
const rolePermissionsIn = memoize((_: Policy) => ({
  everywhere: new Map<Role, RolePermissions>(),
  local: new Map<Role, RolePermissions>(),
}));

/** In the place of a namespace: a RoleBinding in each one. No real namespace is called that. */
export const EVERY_NAMESPACE = "*";

const guardedIn = memoize(({ snapshot }: Policy) => {
  const levels = new Map<string | undefined, boolean>(
    snapshot.namespaces.map(({ name, podSecurity }) => [
      name,
      podSecurity === "baseline" || podSecurity === "restricted",
    ]),
  );
  return levels.set(
    undefined,
    snapshot.fromCluster === true && levels.size > 0 && ![...levels.values()].includes(false),
  );
});

/** All that a rule learns of a scope's place without asking for its namespace. */
export interface ScopeTraits {
  readonly isClusterWide: boolean;
  /** The namespaced permissions hold in kube-system. */
  readonly reachesSystem: boolean;
  /** Pod Security enforces baseline or restricted, in every namespace of the scope. Undefined if that was not read. */
  readonly isGuarded: boolean | undefined;
  readonly operators: OperatorPlace;
}

export function traitsOf(policy: Policy, namespace: string | undefined): ScopeTraits {
  const one = namespace === EVERY_NAMESPACE ? undefined : namespace;
  return {
    isClusterWide: namespace === undefined,
    reachesSystem: one === undefined || one === "kube-system",
    isGuarded: guardedIn(policy.withoutBindings).get(one),
    operators: operatorPlaceOf(policy, namespace, namespace === EVERY_NAMESPACE),
  };
}

type Accounts = StepTarget & { readonly type: "accounts" };

/**
 * Thousands of scopes hold the same permissions in the same kind of place, and so have the same steps. A rule that looks
 * further, through `policy`, `namespace`, `confinedTo` or `subjectBindings`, makes the scope one of a kind.
 */
export class ScopedPermissions {
  /** Set once anything has been asked that may differ between such scopes. */
  dependsOnScope = false;
  private roles?: { readonly subjectBinding: SubjectBinding; readonly role: RolePermissions }[];

  constructor(
    private readonly source: Policy,
    /** Those of the namespace, and the cluster-wide ones. */
    private readonly bindings: readonly SubjectBinding[],
    /** Undefined for the whole cluster. */
    private readonly name: string | undefined,
  ) {}

  get policy(): Policy {
    this.dependsOnScope = true;
    return this.source;
  }

  get subjectBindings(): readonly SubjectBinding[] {
    this.dependsOnScope = true;
    return this.bindings;
  }

  get namespace(): string | undefined {
    this.dependsOnScope = true;
    return this.name;
  }

  /** The one namespace to which the namespaced permissions are confined, if any. */
  get confinedTo(): string | undefined {
    return this.namespace === EVERY_NAMESPACE ? undefined : this.namespace;
  }

  get traits(): ScopeTraits {
    return traitsOf(this.source, this.name);
  }

  get operators(): OperatorPlace {
    return this.traits.operators;
  }

  get catalog(): Catalog {
    return this.source.catalog;
  }

  /** All of the snapshot but its bindings, which is the same for every scope. */
  get unbound(): Snapshot {
    return this.source.withoutBindings.snapshot;
  }

  clusterRole(name: string): Role | undefined {
    return this.source.role(name);
  }

  /** The accounts of the scope's own namespace, or of all. */
  accounts(which: Accounts["which"]): Accounts[] {
    return [{ type: "accounts", which, namespace: this.name === EVERY_NAMESPACE ? undefined : this.name }];
  }

  /** The rules with a `*` as verb, group or resource. */
  wildcards(): Match[] {
    return this.bindings.flatMap((subjectBinding) => {
      const rules = subjectBinding.role && starred(this.source.rulesOf(subjectBinding.role));
      return rules?.length ? { subjectBinding, rules } : [];
    });
  }

  private givingRoles(): NonNullable<ScopedPermissions["roles"]> {
    const policy = this.source.withoutBindings;
    const { everywhere, local } = rolePermissionsIn(policy);
    return this.bindings.flatMap((subjectBinding) => {
      const [{ role }, isLocal] = [subjectBinding, subjectBinding.binding.namespace !== undefined];
      const given =
        role && getOrCreate(isLocal ? local : everywhere, role, () => new RolePermissions(policy, role, isLocal));
      return given && !given.isHarmless ? { subjectBinding, role: given } : [];
    });
  }

  held(wanted: Permission): HeldPermission | undefined {
    let matches: Match[] | undefined;
    let names: readonly string[] | undefined;
    for (const { subjectBinding, role } of (this.roles ??= this.givingRoles())) {
      const given = role.of(wanted);
      if (!given) continue;
      names = matches ? names && given.names && [...names, ...given.names] : given.names;
      const match = { subjectBinding, rules: given.rules };
      // An array that is pushed to while empty takes room for 17.
      if (matches) matches.push(match);
      else matches = [match];
    }
    return matches && { names, matches, wanted };
  }

  /** The permission, if held for one of `names` or, with none given, for every name. The result has no name limit. */
  heldForNames(wanted: Permission, ...names: readonly string[]): HeldPermission | undefined {
    const gives = ({ rule: { resourceNames } }: EffectiveRule): boolean =>
      !resourceNames?.length || names.some((name) => resourceNames.includes(name));
    const held = this.held(wanted);
    const among = held?.names && names.filter((name) => coversName(held, name));
    if (!held || held.matches.every(({ rules }) => rules.every(gives)))
      return held && { names: undefined, among, matches: held.matches, wanted };
    const matches = held.matches
      .map(({ subjectBinding, rules }) => ({ subjectBinding, rules: rules.filter(gives) }))
      .filter(({ rules }) => rules.length > 0);
    return matches.length > 0 ? { names: undefined, among, matches, wanted } : undefined;
  }
}

/** One match for each binding, so that a rule which gives two permissions is shown once. */
export function mergeMatches(matches: readonly Match[]): readonly Match[] {
  if (matches.length < 2) return matches;
  return [...groupBy(matches, ({ subjectBinding }) => subjectBinding)].map(([subjectBinding, each]) => ({
    subjectBinding,
    rules: unique(each.flatMap(({ rules }) => rules)),
  }));
}
