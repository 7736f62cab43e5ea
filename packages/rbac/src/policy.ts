import { aggregate, type EffectiveRule, ownRules } from "./aggregation.ts";
import { BindingIndex, BY_CLUSTER_ROLE, BY_NAMESPACE, differenceOf, type IndexDefinition } from "./binding-index.ts";
import { Catalog } from "./catalog.ts";
import { type Chains, chainsBetween } from "./chains.ts";
import { getOrCreate, groupBy, isSameList, memoize, unique } from "./collections.ts";
import { FeederGraph } from "./feeder-graph.ts";
import { type Identity, userNameOf } from "./identity.ts";
import { type Binding, EMPTY_SNAPSHOT, type ObjectRef, type Role, type Snapshot, type Subject } from "./model.ts";
import { NameTemplates } from "./name-templates.ts";
import { SCC_ROLES } from "./openshift-roles.ts";
import { type BindingsByScope, type BindingSubject, BY_GROUP, BY_USER, resolveRoles } from "./subject-index.ts";

const ITSELF: Chains = { chains: [[]], more: false };

/** Policies with the same roles share the resolved bindings of subjects whose bindings are the same. */
const resolvedWith = memoize((_: object) => new WeakMap<readonly BindingSubject[], BindingsByScope>());
const byRole = memoize((bindings: readonly Binding[]) =>
  groupBy(bindings, ({ roleRef }) => (roleRef.kind === "Role" ? roleRef.name : undefined)),
);

/** A cloud gives access to a principal, whatever name its session has. */
const templatesOf = memoize(
  ({ snapshot }: Policy) =>
    new NameTemplates(
      new Set(snapshot.bindings.flatMap(({ authorizer, subjects }) => (authorizer && subjects[0]?.name) || [])),
    ),
);

let revisions = 0;

/** A snapshot with aggregation resolved. It never changes, and builds each index when a question first needs it. */
export class Policy {
  /** Tells this state from every other one in the process. */
  readonly revision: number = ++revisions;
  readonly snapshot: Snapshot;
  readonly graph: FeederGraph;
  readonly catalog: Catalog;
  /** What a new cluster of the same Kubernetes version holds. It tells Kubernetes' own grants from everybody else's. */
  readonly defaults: Snapshot;
  private readonly roles: ReadonlyMap<string | undefined, ReadonlyMap<string, Role>>;
  private readonly aggregated: ReadonlyMap<Role, readonly EffectiveRule[]>;
  private readonly clusterRoles: readonly Role[];
  private readonly chainCache: Map<Role, Map<Role, Chains>>;
  private readonly indexes = new Map<IndexDefinition<unknown, unknown>, BindingIndex<unknown, unknown>>();
  private readonly users = new Map<string, BindingsByScope>();
  private readonly groups = new Map<string, BindingsByScope>();
  /** This policy's `withoutBindings` once that has been asked for, and until then an earlier policy's. */
  private unbound?: Policy;
  private isUnboundCurrent = false;

  /** The snapshot must hold each object once. With `previous`, only what differs from that is worked out again. */
  constructor(snapshot: Snapshot, previous?: Policy, defaults = previous?.defaults ?? EMPTY_SNAPSHOT) {
    this.snapshot = snapshot;
    this.defaults = defaults;
    this.roles =
      previous && isSameList(previous.snapshot.roles, snapshot.roles) ? previous.roles : byName(snapshot.roles);
    this.clusterRoles = [...(this.roles.get(undefined)?.values() ?? [])].filter(({ authorizer }) => !authorizer);
    const alike = previous && isSameList(previous.clusterRoles, this.clusterRoles) ? previous : undefined;
    this.graph = alike?.graph ?? new FeederGraph(this.clusterRoles);
    this.aggregated = alike?.aggregated ?? aggregate(this.graph);
    this.chainCache = alike?.chainCache ?? new Map<Role, Map<Role, Chains>>();
    this.catalog =
      previous && isSameList(previous.snapshot.resources, snapshot.resources)
        ? previous.catalog
        : new Catalog(snapshot.resources, defaults.resources);
    if (!previous || snapshot.bindings.length === 0) return;
    this.unbound = previous.unbound;
    const difference = differenceOf(previous.snapshot.bindings, snapshot.bindings);
    for (const [definition, index] of previous.indexes)
      this.indexes.set(definition, index.patched(difference, snapshot.bindings));
  }

  /** The same object for as long as nothing but bindings changes, so that what is worked out from it outlives such changes. */
  get withoutBindings(): Policy {
    const { snapshot } = this;
    if (snapshot.bindings.length === 0) return this;
    if (
      !this.unbound ||
      !(
        this.isUnboundCurrent ||
        (this.unbound.defaults === this.defaults && differsOnlyInBindings(this.unbound.snapshot, snapshot))
      )
    )
      this.unbound = new Policy({ ...snapshot, bindings: [] }, this);
    this.isUnboundCurrent = true;
    return this.unbound;
  }

  /** A Role, or without a namespace a ClusterRole. */
  role(name: string, namespace?: string): Role | undefined {
    const role = this.roles.get(namespace)?.get(name);
    return role ?? (namespace === undefined && !this.snapshot.fromCluster ? SCC_ROLES.get(name) : undefined);
  }

  binding({ name, namespace }: Omit<ObjectRef, "kind">): Binding | undefined {
    return this.bindingsIn(namespace).find((binding) => binding.name === name);
  }

  roleOf({ roleRef, namespace }: Binding): Role | undefined {
    return this.role(roleRef.name, roleRef.kind === "Role" ? namespace : undefined);
  }

  rulesOf(role: Role): readonly EffectiveRule[] {
    return this.aggregated.get(role) ?? ownRules(role);
  }

  chains(role: Role, origin: Role): Chains {
    // Roles of namespaces come and go, and the cache may outlive them.
    if (role === origin) return ITSELF;
    const known = getOrCreate(this.chainCache, role, () => new Map<Role, Chains>());
    return getOrCreate(known, origin, () => chainsBetween(this.graph, role, origin));
  }

  /** The RoleBindings of a namespace, or without one the ClusterRoleBindings. */
  bindingsIn(namespace: string | undefined): readonly Binding[] {
    return this.index(BY_NAMESPACE).get(namespace);
  }

  bindingsTo({ name, namespace }: Role): readonly Binding[] {
    if (namespace === undefined) return this.index(BY_CLUSTER_ROLE).get(name);
    return byRole(this.bindingsIn(namespace)).get(name) ?? [];
  }

  /** The identity's bindings: one map for the user name, and one for each group. */
  bindingsByScope({ user, groups }: Identity): BindingsByScope[] {
    const found: BindingsByScope[] = [];
    const own = user === undefined ? undefined : this.bindingsOfUser(user);
    if (own) found.push(own);
    if (user !== undefined && this.snapshot.memberLists)
      for (const name of templatesOf(this).fitting(user)) found.push(this.bindingsOfUser(name) ?? new Map());
    for (const group of groups) {
      const shared = this.bindingsOfGroup(group);
      if (shared) found.push(shared);
    }
    return found;
  }

  /** The bindings that name the subject itself. The same object for as long as they and the roles stay the same. */
  bindingsOf(subject: Subject): BindingsByScope | undefined {
    return subject.kind === "Group" ? this.bindingsOfGroup(subject.name) : this.bindingsOfUser(userNameOf(subject));
  }

  bindingsOfUser(name: string): BindingsByScope | undefined {
    return this.users.get(name) ?? this.resolve(this.users, BY_USER, name);
  }

  bindingsOfGroup(name: string): BindingsByScope | undefined {
    return this.groups.get(name) ?? this.resolve(this.groups, BY_GROUP, name);
  }

  /** Names that no binding has are not remembered: anybody can ask about any number of them. */
  private resolve(
    known: Map<string, BindingsByScope>,
    definition: IndexDefinition<string, BindingSubject>,
    name: string,
  ): BindingsByScope | undefined {
    const bindingSubjects = this.index(definition).get(name);
    if (bindingSubjects.length === 0) return undefined;
    const subjectBindings = getOrCreate(resolvedWith(this.roles), bindingSubjects, () =>
      resolveRoles(bindingSubjects, (binding) => this.roleOf(binding)),
    );
    known.set(name, subjectBindings);
    return subjectBindings;
  }

  private index<Key, Entry>(definition: IndexDefinition<Key, Entry>): BindingIndex<Key, Entry> {
    let index = this.indexes.get(definition);
    if (!index) this.indexes.set(definition, (index = BindingIndex.of(this.snapshot.bindings, definition)));
    return index as BindingIndex<Key, Entry>;
  }
}

function differsOnlyInBindings(a: Snapshot, b: Snapshot): boolean {
  return unique([...Object.keys(a), ...Object.keys(b)] as (keyof Snapshot)[]).every((key) => {
    const [one, other] = [a[key], b[key]];
    return key === "bindings" || (Array.isArray(one) && Array.isArray(other) ? isSameList(one, other) : one === other);
  });
}

function byName(roles: readonly Role[]): Map<string | undefined, Map<string, Role>> {
  const scopes = new Map<string | undefined, Map<string, Role>>();
  for (const role of roles) getOrCreate(scopes, role.namespace, () => new Map<string, Role>()).set(role.name, role);
  return scopes;
}
