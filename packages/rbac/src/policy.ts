import { aggregate, ownRules, type EffectiveRule } from "./aggregation.ts";
import { Catalog } from "./catalog.ts";
import { chainsBetween, type Chains } from "./chains.ts";
import { append, ensure, groupBy } from "./collections.ts";
import { FeederGraph } from "./feeder-graph.ts";
import { userNameOf, type Identity } from "./identity.ts";
import type { Binding, ObjectRef, Role, Snapshot, Subject } from "./model.ts";

/** One subject of one binding. `role` is absent when the binding names a role that is not there. */
export interface Holding {
  readonly subject: Subject;
  readonly binding: Binding;
  readonly role: Role | undefined;
}

/** Holdings by the namespace of their binding; those of ClusterRoleBindings are under `undefined`. */
export type HoldingsByScope = ReadonlyMap<string | undefined, readonly Holding[]>;

type HoldingIndex = Map<string, Map<string | undefined, Holding[]>>;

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
  private readonly chainCache = new Map<Role, Map<Role, Chains>>();
  private bySubject?: { users: HoldingIndex; groups: HoldingIndex };
  private byScope?: Map<string | undefined, Binding[]>;
  private byRole?: Map<Role | undefined, Binding[]>;

  /** The snapshot must hold each object once. */
  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    for (const role of snapshot.roles) {
      ensure(this.roles, role.namespace, () => new Map<string, Role>()).set(role.name, role);
    }
    this.graph = new FeederGraph(this.roles.get(undefined)?.values() ?? []);
    this.aggregated = aggregate(this.graph);
    this.catalog = new Catalog(snapshot.resources);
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
    this.bySubject ??= this.indexSubjects();
    const found: HoldingsByScope[] = [];
    const own = user === undefined ? undefined : this.bySubject.users.get(user);
    if (own) found.push(own);
    for (const group of groups) {
      const shared = this.bySubject.groups.get(group);
      if (shared) found.push(shared);
    }
    return found;
  }

  private indexSubjects(): { users: HoldingIndex; groups: HoldingIndex } {
    const users: HoldingIndex = new Map();
    const groups: HoldingIndex = new Map();
    for (const binding of this.snapshot.bindings) {
      const role = this.roleOf(binding);
      for (const subject of binding.subjects) {
        const index = subject.kind === "Group" ? groups : users;
        const scopes = ensure(index, userNameOf(subject), () => new Map<string | undefined, Holding[]>());
        const last = scopes.get(binding.namespace)?.at(-1);
        const repeated = last?.binding === binding && last.subject.kind === subject.kind;
        if (!repeated) append(scopes, binding.namespace, { subject, binding, role });
      }
    }
    return { users, groups };
  }
}
