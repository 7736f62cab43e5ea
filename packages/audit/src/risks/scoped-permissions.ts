/** What somebody holds in one scope, asked permission by permission through the engine's traversal. */
import {
  allowsSomeName,
  getOrCreate,
  groupBy,
  memoize,
  roleBindingScope,
  rulesAllowing,
  splitResource,
  unique,
  type EffectiveRule,
  type Match,
  type Policy,
  type ResourceRequest,
  type Role,
  type RuleTest,
  type SubjectBinding,
} from "@rolegraph/rbac";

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
export interface HeldPermission {
  /** Undefined for every name. */
  readonly names: readonly string[] | undefined;
  readonly matches: readonly Match[];
}

export function coversName({ names }: HeldPermission, name: string): boolean {
  return names === undefined || names.includes(name);
}

export function isNamedRule({ rule: { resourceNames } }: EffectiveRule): boolean {
  return Boolean(resourceNames?.length && !resourceNames.includes(""));
}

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

export class ScopedPermissions {
  private readonly roles: { readonly holding: SubjectBinding; readonly role: RolePermissions }[] = [];

  constructor(
    readonly policy: Policy,
    /** Those of the namespace, and the cluster-wide ones. */
    readonly subjectBindings: readonly SubjectBinding[],
    /** Undefined for the whole cluster. */
    readonly namespace: string | undefined,
  ) {
    const { everywhere, local } = rolePermissionsIn(policy);
    for (const holding of subjectBindings) {
      const { role } = holding;
      const isLocal = holding.binding.namespace !== undefined;
      const roles =
        role && getOrCreate(isLocal ? local : everywhere, role, () => new RolePermissions(policy, role, isLocal));
      if (roles && !roles.isHarmless) this.roles.push({ holding, role: roles });
    }
  }

  /** The one namespace to which the namespaced permissions are confined, if any. */
  get confinedTo(): string | undefined {
    return this.namespace === EVERY_NAMESPACE ? undefined : this.namespace;
  }

  held(wanted: Permission): HeldPermission | undefined {
    let matches: Match[] | undefined;
    let names: readonly string[] | undefined;
    for (const { holding, role } of this.roles) {
      const given = role.of(wanted);
      if (!given) continue;
      names = matches ? names && given.names && [...names, ...given.names] : given.names;
      const match = { holding, rules: given.rules };
      // An array that is pushed to while empty takes room for 17.
      if (matches) matches.push(match);
      else matches = [match];
    }
    return matches && { names, matches };
  }

  /** The permission, if held for one of `names` or, with none given, for every name. The result has no name limit. */
  heldForNames(wanted: Permission, ...names: readonly string[]): HeldPermission | undefined {
    const gives = ({ rule: { resourceNames } }: EffectiveRule): boolean =>
      !resourceNames?.length || names.some((name) => resourceNames.includes(name));
    const held = this.held(wanted);
    if (!held || held.matches.every(({ rules }) => rules.every(gives)))
      return held && { names: undefined, matches: held.matches };
    const matches = held.matches
      .map(({ holding, rules }) => ({ holding, rules: rules.filter(gives) }))
      .filter(({ rules }) => rules.length > 0);
    return matches.length > 0 ? { names: undefined, matches } : undefined;
  }
}

/** One match for each binding, so that a rule which gives two permissions is shown once. */
export function mergeMatches(matches: readonly Match[]): readonly Match[] {
  if (matches.length < 2) return matches;
  return [...groupBy(matches, ({ holding }) => holding)].map(([holding, each]) => ({
    holding,
    rules: unique(each.flatMap(({ rules }) => rules)),
  }));
}
