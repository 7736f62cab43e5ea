/** How a cluster's roles and bindings differ from those that a repository declares. */
import { CURRENT_DEFAULTS, nearestDefaults } from "@rolegraph/defaults";
import {
  type Binding,
  compact,
  compareRefs,
  compareSeverities,
  EMPTY_SNAPSHOT,
  formatRef,
  formatRequirement,
  gapOver,
  isRole,
  joinWords,
  keyOf,
  type ObjectRef,
  overlay,
  plainRulesOf,
  Policy,
  type PolicyRule,
  type RbacObject,
  requirementsOf,
  type Role,
  SEVERITIES,
  type Severity,
  type Snapshot,
  uncovered,
  unique,
} from "@rolegraph/rbac";
import { isBroad, isDefaultBinding, isDefaultRule } from "./default-policy.ts";
import { capabilitiesOf } from "./risks/capability-index.ts";
import { idOf } from "./risks/risk-rule.ts";
import { severityOfCapability } from "./risks/subject-risks.ts";

export const DRIFT_STATES = ["changed", "missing", "unmanaged"] as const;

/** One difference, before it has its words. */
export interface RawDrift {
  readonly state: (typeof DRIFT_STATES)[number];
  readonly declared?: RbacObject;
  readonly live?: RbacObject;
  /** What the cluster gives beyond the repository, and what it lacks. */
  readonly gained: readonly PolicyRule[];
  readonly lost: readonly PolicyRule[];
  readonly notes: readonly string[];
  /** The worst that `gained` allows where the object is bound. */
  readonly risk?: { readonly severity: Severity; readonly title: string };
}

export interface Drift {
  readonly found: RawDrift[];
  readonly inSync: number;
  /** Declared objects that lie where the cluster could not be read. */
  readonly unknown: number;
  /** Those that a tool makes under a name of its own choice, which cannot be compared. */
  readonly skipped: readonly RbacObject[];
}

type Difference = Pick<RawDrift, "gained" | "lost" | "notes">;

function beyond<Item>(own: readonly Item[], other: readonly Item[], key: (item: Item) => string): Item[] {
  const known = new Set(other.map(key));
  return own.filter((item) => !known.has(key(item)) && known.add(key(item)));
}

function between(declared: readonly PolicyRule[], live: readonly PolicyRule[]): Omit<Difference, "notes"> {
  return { gained: compact(uncovered(live, declared)), lost: compact(uncovered(declared, live)) };
}

const rulesOfBinding = (policy: Policy, binding: Binding): readonly PolicyRule[] => {
  const role = policy.roleOf(binding);
  return role ? plainRulesOf(policy, role) : [];
};

const selectorsOf = ({ selectors }: Role): string | undefined =>
  selectors &&
  unique(selectors.map((each) => requirementsOf(each).map(formatRequirement).sort().join(", ")))
    .sort()
    .join("; or ");

/** Other versions of Kubernetes have other roles and bindings, and other rules in them. */
function hasExactDefaults({ snapshot: { kubernetesVersion } }: Policy): boolean {
  return (kubernetesVersion ?? CURRENT_DEFAULTS) === nearestDefaults(kubernetesVersion);
}

class DriftFinder {
  /** The cluster as it would be with each declared object just as it is written. */
  private readonly wanted: Policy;

  constructor(
    private readonly live: Policy,
    declared: Pick<Snapshot, "roles" | "bindings">,
    /** Completes "…, and … to select". */
    private readonly isMeant = "is declared",
  ) {
    this.wanted = new Policy(
      overlay(live.snapshot, {
        ...EMPTY_SNAPSHOT,
        roles: declared.roles.map((role) => (role.stored ? { ...role, rules: [], stored: undefined } : role)),
        bindings: declared.bindings,
      }),
      live,
    );
  }

  ofMissing(object: RbacObject): Difference {
    const role = isRole(object) ? this.wanted.role(object.name, object.namespace) : this.wanted.roleOf(object);
    return {
      gained: [],
      lost: role ? plainRulesOf(this.wanted, role) : [],
      notes: isRole(object)
        ? []
        : [`Would bind ${joinWords(object.subjects.map(formatRef), 3) || "nobody"} to ${object.roleRef.name}.`],
    };
  }

  /** Rules are compared by what they allow, and labels by the roles that they feed. */
  ofRole(live: Role): Difference {
    const { wanted } = this;
    const declared = wanted.role(live.name, live.namespace) as Role;
    const [had, has] = [wanted.graph.fedBy(declared), this.live.graph.fedBy(live)];
    // An aggregate whose own selectors differ is the one at fault.
    const feeds = (own: readonly Role[], other: readonly Role[]): string[] =>
      beyond(own, other, keyOf)
        .filter(
          ({ name }) =>
            new Set([wanted, this.live].map((side) => side.role(name)).map((each) => each && selectorsOf(each)))
              .size === 1,
        )
        .map(({ name }) => name);
    const [joined, left] = [feeds(has, had), feeds(had, has)];
    const [selected, selects] = [selectorsOf(declared), selectorsOf(live)];
    const notes = [
      ...(joined.length > 0 ? [`By its labels it also feeds ${joinWords(joined, 3)}.`] : []),
      ...(left.length > 0 ? [`By its labels it does not feed ${joinWords(left, 3)}.`] : []),
      ...(selected === selects
        ? []
        : [`It selects ${selects ?? "nothing"}, and ${this.isMeant} to select ${selected ?? "nothing"}.`]),
    ];
    const [ours, theirs] = [plainRulesOf(wanted, declared), plainRulesOf(this.live, live)];
    // The controller writes an aggregate's rules as soon as anything feeds it. Until then they are whatever was written.
    const isFed = this.live.graph.feedersOf(live).length > 0 || declared.stored !== undefined;
    const own =
      selected === undefined || selected !== selects
        ? between(ours, theirs)
        : { gained: isFed ? [] : uncovered(theirs, [...ours, ...declared.rules]), lost: [] };
    return { gained: joined.length > 0 ? theirs : own.gained, lost: left.length > 0 ? ours : own.lost, notes };
  }

  ofBinding(declared: Binding, live: Binding): Difference {
    const [added, removed] = [
      beyond(live.subjects, declared.subjects, idOf),
      beyond(declared.subjects, live.subjects, idOf),
    ];
    const isRebound = keyOf(declared.roleRef) !== keyOf(live.roleRef);
    const notes = [
      ...(isRebound
        ? [`It binds ${formatRef(live.roleRef)}, and ${this.isMeant} to bind ${formatRef(declared.roleRef)}.`]
        : []),
      ...(added.length > 0 ? [`It also binds ${joinWords(added.map(formatRef), 5)}.`] : []),
      ...(removed.length > 0 ? [`It does not bind ${joinWords(removed.map(formatRef), 5)}.`] : []),
    ];
    if (notes.length === 0) return { gained: [], lost: [], notes };
    const [ours, theirs] = [rulesOfBinding(this.wanted, declared), rulesOfBinding(this.live, live)];
    const rebound = isRebound ? between(ours, theirs) : { gained: [], lost: [] };
    return {
      gained: added.length > 0 ? theirs : rebound.gained,
      lost: removed.length > 0 ? ours : rebound.lost,
      notes,
    };
  }

  /** Undefined for an object that is as Kubernetes makes it. Its label alone does not tell: anyone can copy that. */
  ofUndeclared(object: RbacObject): Difference | undefined {
    const { live } = this;
    if (!isRole(object)) {
      const added = object.subjects.filter(
        (subject) => !isDefaultBinding(live, { binding: object, subject, role: undefined }),
      );
      if (object.builtIn && added.length === 0) return undefined;
      return {
        gained: [],
        lost: [],
        notes: [`It binds ${joinWords(added.map(formatRef), 3) || "nobody"} to ${object.roleRef.name}.`],
      };
    }
    const own = object.selectors ? [] : object.rules;
    const isOriginal = live.defaults.roles.some((each) => object.builtIn && keyOf(each) === keyOf(object));
    const gained = !isOriginal
      ? own
      : hasExactDefaults(live)
        ? own.filter((rule) => !isDefaultRule(live, object, rule))
        : [];
    const feeds = live.graph.fedBy(object).map(({ name }) => name);
    if (isOriginal ? gained.length === 0 : object.builtIn && object.name.startsWith("system:") && feeds.length === 0)
      return undefined;
    return {
      gained,
      lost: [],
      notes: isOriginal
        ? ["Rules were added to this role of Kubernetes."]
        : feeds.length > 0
          ? [`It feeds ${joinWords(feeds, 3)}.`]
          : [],
    };
  }

  /** A role that nobody holds gives nothing yet, so it is a note at most. */
  riskOf(object: RbacObject, gained: readonly PolicyRule[], isWhole: boolean): RawDrift["risk"] {
    const { live } = this;
    const bindings = isRole(object)
      ? unique([object, ...live.graph.downstreamOf(object).keys()]).flatMap((role) => live.bindingsTo(role))
      : [object];
    const widest =
      bindings.find(({ namespace }) => namespace === undefined) ??
      bindings.find(({ namespace }) => namespace === "kube-system") ??
      bindings[0];
    const role =
      isWhole && !isRole(object)
        ? live.roleOf(object)
        : { kind: "ClusterRole" as const, name: object.name, rules: gained };
    const held = role ? capabilitiesOf(live).ofRole(role, widest ? widest.namespace : object.namespace) : [];
    const isOpen = widest?.subjects.some(isBroad) === true;
    const [worst] = held
      .map((each) => ({
        severity: widest ? severityOfCapability(each, isOpen) : ("note" as const),
        title: each.riskRule.title,
      }))
      .sort((a, b) => compareSeverities(a.severity, b.severity));
    return worst;
  }
}

/**
 * Kubernetes declares its own objects, where the repository does not. One that lacks something, or aggregates otherwise,
 * has drifted from that. What was only added to one is unmanaged, as a new feeder or binding is.
 */
function driftOfDefaults(live: Policy, isWanted: (object: RbacObject) => boolean): RawDrift[] {
  if (!live.snapshot.roles.some(({ builtIn }) => builtIn)) return [];
  const [roles, bindings] = [live.defaults.roles.filter(isWanted), live.defaults.bindings.filter(isWanted)];
  const [finder, isExact] = [
    new DriftFinder(live, { roles, bindings }, "is made by Kubernetes"),
    hasExactDefaults(live),
  ];
  return [...roles, ...bindings].flatMap((declared): RawDrift | [] => {
    const theirs = isRole(declared) ? live.role(declared.name, declared.namespace) : live.binding(declared);
    if (!theirs) {
      if (!isExact || gapOver(live, `${declared.kind.toLowerCase()}s`, declared.namespace)) return [];
      const { notes, ...rules } = finder.ofMissing(declared);
      return { state: "missing", declared, ...rules, notes: ["This object of Kubernetes was deleted.", ...notes] };
    }
    const { gained, lost, notes } = isRole(theirs)
      ? finder.ofRole(theirs)
      : finder.ofBinding(declared as Binding, theirs);
    if (!(isExact && lost.length > 0) && !(isRole(theirs) && notes.length > 0)) return [];
    return {
      ...{ state: "changed", declared, live: theirs, gained, lost },
      notes: ["This object of Kubernetes was edited.", ...notes],
      risk: finder.riskOf(theirs, gained, false),
    };
  });
}

/** The riskiest first. `isPicked` keeps some namespaces, and with them all cluster-scoped objects that are declared. */
export function driftOf(
  live: Policy,
  declared: Snapshot,
  isPicked?: (namespace: string | undefined) => boolean,
): Drift {
  const all = [...declared.roles, ...declared.bindings];
  const isComparable = ({ derivedFrom, name }: RbacObject): boolean =>
    derivedFrom === undefined && !/generated-\d+$/.test(name);
  const finder = new DriftFinder(live, {
    ...declared,
    roles: declared.roles.filter(isComparable),
    bindings: declared.bindings.filter(isComparable),
  });
  const present = new Map(
    [...live.snapshot.roles, ...live.snapshot.bindings]
      .filter(({ authorizer }) => !authorizer)
      .map((object) => [keyOf(object), object]),
  );
  const found: RawDrift[] = [];
  const counts = { inSync: 0, unknown: 0 };
  for (const object of all) {
    const theirs = present.get(keyOf(object));
    present.delete(keyOf(object));
    if (!isComparable(object) || (isPicked && object.namespace !== undefined && !isPicked(object.namespace))) continue;
    if (!theirs) {
      if (gapOver(live, `${object.kind.toLowerCase()}s`, object.namespace)) counts.unknown++;
      else found.push({ state: "missing", declared: object, ...finder.ofMissing(object) });
      continue;
    }
    const difference = isRole(theirs) ? finder.ofRole(theirs) : finder.ofBinding(object as Binding, theirs);
    if (Object.values(difference).every(({ length }) => length === 0)) counts.inSync++;
    else
      found.push({
        state: "changed",
        declared: object,
        live: theirs,
        ...difference,
        risk: finder.riskOf(theirs, difference.gained, false),
      });
  }
  const declaredKeys = new Set(all.map(keyOf));
  for (const drift of driftOfDefaults(
    live,
    (each) => !declaredKeys.has(keyOf(each)) && (isPicked?.(each.namespace) ?? true),
  )) {
    found.push(drift);
    if (drift.live) present.delete(keyOf(drift.live));
  }
  for (const object of present.values()) {
    const difference = !isPicked || isPicked(object.namespace) ? finder.ofUndeclared(object) : undefined;
    if (difference)
      found.push({
        state: "unmanaged",
        live: object,
        ...difference,
        risk: finder.riskOf(object, difference.gained, true),
      });
  }
  const rank = ({ risk, state }: RawDrift): number =>
    (risk ? SEVERITIES.indexOf(risk.severity) : SEVERITIES.length) * 3 + DRIFT_STATES.indexOf(state);
  const refIn = (drift: RawDrift): ObjectRef => (drift.live ?? drift.declared) as ObjectRef;
  return {
    found: found.sort((a, b) => rank(a) - rank(b) || compareRefs(refIn(a), refIn(b))),
    ...counts,
    skipped: all.filter((object) => !isComparable(object)),
  };
}
