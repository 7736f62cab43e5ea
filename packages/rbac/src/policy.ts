import { aggregate, ownRules, type EffectiveRule } from "./aggregation.ts";
import { Catalog } from "./catalog.ts";
import { chainsBetween, type Chains } from "./chains.ts";
import { ensure, groupBy } from "./collections.ts";
import { FeederGraph } from "./feeder-graph.ts";
import type { Identity } from "./identity.ts";
import type { Binding, ObjectRef, Role, Snapshot } from "./model.ts";
import { indexSubjects, type Holding, type HoldingsByScope, type SubjectIndex } from "./subject-index.ts";

export type { Holding, HoldingsByScope };

const ITSELF: Chains = { chains: [[]], more: false };

let revisions = 0;

/** A snapshot with aggregation resolved. It never changes, and builds each index when a question first needs it. */
export class Policy {
  /** Tells this state from every other one in the process. */
  readonly revision: number = ++revisions;
  readonly snapshot: Snapshot;
  readonly graph: FeederGraph;
  readonly catalog: Catalog;
  private readonly roles = new Map<string | undefined, Map<string, Role>>();
  private readonly aggregated: ReadonlyMap<Role, readonly EffectiveRule[]>;
  private readonly clusterRoles: readonly Role[];
  private readonly chainCache: Map<Role, Map<Role, Chains>>;
  private bySubject?: SubjectIndex;
  private byScope?: Map<string | undefined, Binding[]>;
  private byRole?: Map<Role | undefined, Binding[]>;

  /** The snapshot must hold each object once. With `previous`, only what differs from that is worked out again. */
  constructor(snapshot: Snapshot, previous?: Policy) {
    this.snapshot = snapshot;
    for (const role of snapshot.roles) {
      ensure(this.roles, role.namespace, () => new Map<string, Role>()).set(role.name, role);
    }
    this.clusterRoles = [...(this.roles.get(undefined)?.values() ?? [])];
    const alike = previous && isSame(previous.clusterRoles, this.clusterRoles) ? previous : undefined;
    this.graph = alike?.graph ?? new FeederGraph(this.clusterRoles);
    this.aggregated = alike?.aggregated ?? aggregate(this.graph);
    this.chainCache = alike?.chainCache ?? new Map<Role, Map<Role, Chains>>();
    this.catalog =
      previous && isSame(previous.snapshot.resources, snapshot.resources)
        ? previous.catalog
        : new Catalog(snapshot.resources);
    this.bySubject = previous?.bySubject && this.reindex(previous, previous.bySubject);
  }

  /** A Role, or without a namespace a ClusterRole. */
  role(name: string, namespace?: string): Role | undefined {
    return this.roles.get(namespace)?.get(name);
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
    const known = ensure(this.chainCache, role, () => new Map<Role, Chains>());
    return ensure(known, origin, () => chainsBetween(this.graph, role, origin));
  }

  /** The RoleBindings of a namespace, or without one the ClusterRoleBindings. */
  bindingsIn(namespace: string | undefined): readonly Binding[] {
    this.byScope ??= groupBy(this.snapshot.bindings, (binding) => binding.namespace);
    return this.byScope.get(namespace) ?? [];
  }

  bindingsTo(role: Role): readonly Binding[] {
    this.byRole ??= groupBy(this.snapshot.bindings, (binding) => this.roleOf(binding));
    return this.byRole.get(role) ?? [];
  }

  /** What the identity holds under its user name and under each of its groups. */
  holdingsByScope({ user, groups }: Identity): HoldingsByScope[] {
    this.bySubject ??= indexSubjects(this.snapshot.bindings, (binding) => this.roleOf(binding));
    const found: HoldingsByScope[] = [];
    const own = user === undefined ? undefined : this.bySubject.users.get(user);
    if (own) found.push(own);
    for (const group of groups) {
      const shared = this.bySubject.groups.get(group);
      if (shared) found.push(shared);
    }
    return found;
  }

  /** Takes over what a change has left alone: the holdings of bindings that are the same and still name the same role. */
  private reindex(previous: Policy, index: SubjectIndex): SubjectIndex {
    const { bindings, roles } = this.snapshot;
    const [had, has] = [new Set(previous.snapshot.roles), new Set(roles)];
    const changedNames = new Set(
      [...roles.filter((role) => !had.has(role)), ...previous.snapshot.roles.filter((role) => !has.has(role))].map(
        ({ name }) => name,
      ),
    );
    const removed = new Set(previous.snapshot.bindings);
    const added = bindings.filter(
      (binding) =>
        (changedNames.has(binding.roleRef.name) && previous.roleOf(binding) !== this.roleOf(binding)) ||
        !removed.delete(binding),
    );
    return indexSubjects(added, (binding) => this.roleOf(binding), index, removed);
  }
}

function isSame<Item>(a: readonly Item[], b: readonly Item[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
