/**
 * Steps whose permissions are split between two identities. Whoever controls both can have one of them bind its rights to
 * the other, if either may write bindings. The search starts from the rare half, such as `bind`, so it is mostly empty.
 */
import {
  allowsSomeName,
  append,
  type BindingsByScope,
  getOrCreate,
  groupBy,
  memoize,
  type Role,
  type Subject,
  type SubjectBinding,
} from "@rolegraph/rbac";
import { type CapabilityIndex, joinedLists } from "../risks/capability-index.ts";
import { gainsOf } from "../risks/combined-capabilities.ts";
import type { HeldCapability } from "../risks/held-capability.ts";
import { ADMIN, type RiskRule } from "../risks/risk-rule.ts";
import { CREATE_BINDINGS } from "../risks/rules/bind.ts";
import { ScopedPermissions } from "../risks/scoped-permissions.ts";
import { complementEachOther } from "./complement.ts";
import { type Edge, subjectAt, type Vertex } from "./vertex.ts";

export interface JoinedWay {
  readonly start: Vertex;
  /** From `start` to the one identity, and then from `start` to the other. */
  readonly edges: readonly Edge[];
  readonly capability: HeldCapability;
  readonly joins: readonly Subject[];
}

interface Half {
  readonly holder: Vertex;
  readonly rule: RiskRule;
  readonly namespace: string | undefined;
}

/** The vertices that reach `end`, each with the first edge of its way. None leads through a vertex for which `stops`. */
function waysInto(
  end: Vertex,
  into: (vertex: Vertex) => readonly Edge[],
  stops?: (vertex: Vertex) => boolean,
): Map<Vertex, Edge | undefined> {
  const ways = new Map<Vertex, Edge | undefined>([[end, undefined]]);
  for (const vertex of ways.keys())
    if (!stops?.(vertex)) for (const edge of into(vertex)) if (!ways.has(edge.from)) ways.set(edge.from, edge);
  return ways;
}

/** All that a vertex with more steps than this reaches is worked out once. One account may be bound in every namespace. */
const HUB = 200;

function reachFrom(starts: Iterable<Vertex>, isEnd?: (vertex: Vertex) => boolean): Set<Vertex> {
  const reached = new Set(starts);
  for (const vertex of reached) if (!isEnd?.(vertex)) for (const { to } of vertex.out) if (!to.isCopy) reached.add(to);
  return reached;
}

/** Sets that together hold all that these hubs reach. Hubs mostly reach each other, and then one set does for all. */
function reachOfHubs(hubs: readonly Vertex[], known: Map<Vertex, Set<Vertex>>): Set<Vertex>[] {
  const sets: Set<Vertex>[] = [];
  for (const hub of [...hubs.filter((each) => known.has(each)), ...hubs])
    if (!sets.some((each) => each.has(hub))) sets.push(getOrCreate(known, hub, () => reachFrom([hub])));
  return sets;
}

function edgesFrom(start: Vertex, ways: ReadonlyMap<Vertex, Edge | undefined>): Edge[] {
  const edge = ways.get(start);
  return edge ? [edge, ...edgesFrom(edge.to, ways)] : [];
}

const halvesIn = memoize((policy: CapabilityIndex["policy"]) =>
  memoize((rules: readonly RiskRule[]) =>
    memoize((role: Role) =>
      rules.filter(
        ({ half }) =>
          half &&
          policy.rulesOf(role).some(({ rule }) => half.permission.some((request) => allowsSomeName(rule, request))),
      ),
    ),
  ),
);

export class Joiner {
  private readonly halves: Half[] = [];
  private readonly holdersIn = new Map<string | undefined, Vertex[]>();
  private looked = 0;
  private readonly done = new Set<string>();

  constructor(
    private readonly index: CapabilityIndex,
    private readonly vertices: readonly Vertex[],
  ) {}

  /** Those that no earlier call gave. All vertices must have been expanded. */
  newWays(): JoinedWay[] {
    for (; this.looked < this.vertices.length; this.looked++) this.lookAt(this.vertices[this.looked] as Vertex);
    if (this.halves.length === 0) return [];
    // Whoever can become an administrator has nothing to gain.
    const admin = this.vertices.find(({ target }) => target?.type === "target" && target.name === ADMIN);
    const isAdmin = admin ? waysInto(admin, ({ into }) => into) : new Map<Vertex, undefined>();
    const into = memoize((vertex: Vertex) => vertex.into.filter(({ from }) => !isAdmin.has(from) && !from.isCopy));
    const [isHub, ofHubs] = [({ out }: Vertex): boolean => out.length > HUB, new Map<Vertex, Set<Vertex>>()];
    return this.halves.flatMap((half) => {
      if (isAdmin.has(half.holder)) return [];
      const toHolder = waysInto(half.holder, into);
      const near = reachFrom(toHolder.keys(), isHub);
      return this.waysWith(half, toHolder, [near, ...reachOfHubs([...near].filter(isHub), ofHubs)]);
    });
  }

  private heldBy({ target, identity }: Vertex): readonly BindingsByScope[] {
    if (identity) return this.index.policy.bindingsByScope(identity);
    const own = target?.type === "subject" ? this.index.indexFor(target).audit(target.subject)?.own : undefined;
    return own ? [own] : [];
  }

  private bindingsOf(vertex: Vertex, namespace: string | undefined): readonly SubjectBinding[] {
    const held = this.heldBy(vertex);
    let all: readonly SubjectBinding[] = [];
    for (const scope of namespace === undefined ? [undefined] : [undefined, namespace])
      for (const each of held) all = joinedLists(all, each.get(scope));
    return all;
  }

  private lookAt(holder: Vertex): void {
    const { capabilities } = holder;
    if (!capabilities || capabilities[0]?.riskRule.coversAll) return;
    const halvesOf = halvesIn(this.index.policy.withoutBindings)(this.index.riskRules);
    // One account may be bound in thousands of namespaces.
    const byScope = capabilities.length > 50 ? groupBy(capabilities, ({ scope }) => scope.namespace) : undefined;
    for (const scopes of this.heldBy(holder))
      for (const [namespace, held] of scopes) {
        append(this.holdersIn, namespace, holder);
        for (const { role, binding } of held)
          for (const rule of role && !binding.builtIn ? halvesOf(role) : [])
            if (
              !(byScope ? byScope.get(namespace) : capabilities)?.some(
                (each) => each.riskRule === rule && each.scope.namespace === namespace,
              )
            )
              this.halves.push({ holder, rule, namespace });
      }
  }

  private waysWith(
    half: Half,
    toHolder: ReadonlyMap<Vertex, Edge | undefined>,
    controlled: readonly ReadonlySet<Vertex>[],
  ): JoinedWay[] {
    const { holder, namespace, rule } = half;
    const isControlled = (vertex: Vertex): boolean => controlled.some((each) => each.has(vertex));
    const gains = new Map<Vertex, HeldCapability[]>();
    for (const [scope, partners] of this.partnersIn(namespace)) {
      const own = this.bindingsOf(holder, scope);
      for (const partner of partners)
        if (partner !== holder && isControlled(partner))
          for (const each of this.gainsWith(rule, own, this.bindingsOf(partner, scope), scope))
            append(gains, partner, each);
    }
    const intos = new Map<Vertex, Edge[]>();
    const into = (vertex: Vertex): Edge[] =>
      getOrCreate(intos, vertex, () => vertex.into.filter(({ from }) => isControlled(from)));
    return [...gains].flatMap(([partner, gained]) => {
      // Whoever reaches one that controls both gets the step through that one.
      const toPartner = waysInto(partner, into, (vertex) => toHolder.has(vertex));
      const joins = [holder, partner].flatMap((each) => subjectAt(each) ?? []);
      return [...toPartner.keys()].flatMap((start) =>
        toHolder.has(start)
          ? gained.flatMap((capability) => {
              const key = [start.id, holder.id, partner.id, capability.scope.namespace, ...gainsOf(capability)].join();
              if (this.done.has(key)) return [];
              this.done.add(key);
              return {
                start,
                edges: [...edgesFrom(start, toHolder), ...edgesFrom(start, toPartner)],
                capability,
                joins,
              };
            })
          : [],
      );
    });
  }

  /** Who has bindings in each scope where a half of this namespace counts. */
  private partnersIn(namespace: string | undefined): Iterable<readonly [string | undefined, readonly Vertex[]]> {
    return namespace === undefined
      ? this.holdersIn
      : [namespace, undefined].map((scope) => [namespace, this.holdersIn.get(scope) ?? []]);
  }

  private gainsWith(
    rule: RiskRule,
    one: readonly SubjectBinding[],
    other: readonly SubjectBinding[],
    scope: string | undefined,
  ): HeldCapability[] {
    const { index } = this;
    if (!complementEachOther(index.policy, rule, one, other)) return [];
    const ofRule = (bindings: readonly SubjectBinding[]): HeldCapability[] =>
      index.inScope(bindings, scope).filter(({ riskRule }) => riskRule === rule);
    const together = ofRule([...one, ...other]);
    if (together.length === 0) return [];
    const permissions = new ScopedPermissions(index.policy, [...one, ...other], scope);
    const mayBind = permissions.held(CREATE_BINDINGS.cluster) ?? permissions.held(CREATE_BINDINGS.local);
    if (!mayBind && !rule.half?.needsNoBinding) return [];
    const known = new Set([...ofRule(one), ...ofRule(other)].flatMap(gainsOf));
    return together.filter((each) => gainsOf(each).some((gain) => !known.has(gain)));
  }
}
