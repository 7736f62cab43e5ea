/** The difference in effective access between two policies. */
import { type Catalog } from "../catalog.ts";
import type { EffectiveRule } from "../aggregation.ts";
import { differenceOf } from "../binding-index.ts";
import { getOrCreate, memoize, unique } from "../collections.ts";
import { compact, uncovered } from "../covers.ts";
import { isSuperuser, MASTERS, subjectOfUser, userNameOf } from "../identity.ts";
import { identityIn } from "../members.ts";
import type { Binding, ObjectRef, PolicyRule, Role, RoleKind, Subject } from "../model.ts";
import type { Policy } from "../policy.ts";
import { withinNamespace } from "../real-request.ts";
import { compareRefs, keyOf, refOf } from "../refs.ts";
import { ruleKey } from "../rule.ts";
import type { BindingsByScope, SubjectBinding } from "../subject-index.ts";
import { candidateRules, type Match } from "../traversal.ts";
import { joinersOf } from "./joiners.ts";

export interface RoleDiff extends ObjectRef<RoleKind> {
  readonly gained: readonly PolicyRule[];
  readonly lost: readonly PolicyRule[];
  readonly addedFeeders: readonly string[];
  readonly removedFeeders: readonly string[];
}

/** What one side gives beyond the other. Subjects with the same surplus mostly share one `rules`. */
export interface ExtraPermissions {
  readonly rules: readonly PolicyRule[];
  readonly matches: readonly Match[];
}

export interface SubjectDiff {
  readonly subject: Subject;
  /** Absent for cluster-wide access, which is not repeated for each namespace. */
  readonly namespace?: string;
  readonly gained: ExtraPermissions;
  readonly lost: ExtraPermissions;
}

const NOTHING: ExtraPermissions = { rules: [], matches: [] };
const [GAINS, LOSSES] = [1, 2];
const NO_RULES: readonly EffectiveRule[] = [];

const plain = (rules: readonly EffectiveRule[]): PolicyRule[] => rules.map(({ rule }) => rule);
const groupsOf = memoize((rules: readonly EffectiveRule[]) =>
  unique(rules.flatMap(({ rule }): readonly (string | undefined)[] => rule.apiGroups ?? [undefined])),
);

/** What some bindings give beyond the other side, whoever holds them. */
interface Surplus {
  readonly rules: readonly PolicyRule[];
  /** The keys of the rules that give it. */
  readonly giving: ReadonlySet<string>;
  /** For each of those bindings, its rules that may be new. */
  readonly candidates: readonly (readonly EffectiveRule[])[];
}

/** A subject's bindings that bear on one scope. */
interface BindingsOnBothSides {
  /** On this side, those that name the subject, or a group that it has joined, in the very scope. */
  readonly own: readonly SubjectBinding[];
  /** On the other side, all that count there. */
  readonly before: readonly SubjectBinding[];
  /** On this side, the cluster-wide ones, unless that is the scope. */
  readonly everywhere: readonly SubjectBinding[];
}

function heldIn(held: readonly BindingsByScope[], namespace: string | undefined): SubjectBinding[] {
  const all: SubjectBinding[] = [];
  for (const scopes of held) for (const subjectBinding of scopes.get(namespace) ?? []) all.push(subjectBinding);
  return all;
}

function bindingsOfAll(policy: Policy, subjects: readonly Subject[]): BindingsByScope[] {
  return unique(subjects.flatMap((subject) => policy.bindingsOf(subject) ?? []));
}

type RuleLists = readonly (readonly EffectiveRule[])[];

const contentOf = memoize((list: readonly EffectiveRule[]) => plain(list).map(ruleKey).join());

/** A history has change after change of who holds `admin`, whose rules are many. So the last few results about such a list are kept with it. */
const LONG_LIST = { rules: 100, results: 20 };
const resultsAbout = memoize((_: readonly EffectiveRule[]) =>
  memoize((_catalog: Catalog) => new Map<string, Omit<Surplus, "candidates">>()),
);

function surplusAmong(
  catalog: Catalog,
  lists: RuleLists,
  held: RuleLists,
  isWide: boolean,
): Omit<Surplus, "candidates"> {
  const work = (): Omit<Surplus, "candidates"> => {
    const had = plain(held.flat());
    const parts = plain(lists.flat())
      .map((rule) => ({ rule, extra: uncovered(isWide ? [rule] : withinNamespace(catalog, rule), had) }))
      .filter(({ extra }) => extra.length > 0);
    return {
      rules: compact(parts.flatMap(({ extra }) => extra)),
      giving: new Set(parts.map(({ rule }) => ruleKey(rule))),
    };
  };
  const long = lists.find(({ length }) => length >= LONG_LIST.rules);
  if (!long) return work();
  const results = resultsAbout(long)(catalog);
  if (results.size > LONG_LIST.results) results.clear();
  const key = JSON.stringify([
    isWide,
    ...[lists, held].map((some) => some.map((list) => (list === long ? 0 : contentOf(list)))),
  ]);
  return getOrCreate(results, key, work);
}

/** Finds what `side` gives that `other` does not. */
class PermissionDiffer {
  private readonly fresh = new Map<Role, readonly EffectiveRule[]>();
  private readonly known = new Map<string, Omit<Surplus, "candidates">>();
  /** By the roles that are held on both sides, and by those of them that are the subject's own in the scope. */
  private readonly classes = new Map<string, Surplus>();
  private readonly ids = new Map<object | string, number>();

  constructor(
    private readonly side: Policy,
    private readonly other: Policy,
  ) {}

  /** The role's rules that its namesake on the other side does not have word for word. */
  freshRules(role: Role | undefined): readonly EffectiveRule[] {
    if (!role) return NO_RULES;
    const namesake = this.other.role(role.name, role.namespace);
    if (namesake === role && !role.selectors) return NO_RULES;
    return getOrCreate(this.fresh, role, () => {
      const had = new Set(namesake && plain(this.other.rulesOf(namesake)).map(ruleKey));
      return this.side.rulesOf(role).filter(({ rule }) => !had.has(ruleKey(rule)));
    });
  }

  ofRole(role: Role | undefined): PolicyRule[] {
    const fresh = plain(this.freshRules(role));
    const namesake = role && fresh.length > 0 ? this.other.role(role.name, role.namespace) : undefined;
    return compact(uncovered(fresh, namesake ? plain(this.other.rulesOf(namesake)) : []));
  }

  /** Gives a function from a scope to what the subject has there on this side alone. */
  ofSubject(subject: Subject): (namespace: string | undefined) => ExtraPermissions {
    const joiner = subject.kind === "Group" ? undefined : joinersOf(this.side, this.other).get(userNameOf(subject));
    const otherIdentity = identityIn(this.other, subject);
    if (joiner?.had.some(({ kind, name }) => kind === "Group" && name === MASTERS) ?? isSuperuser(otherIdentity))
      return () => NOTHING;
    const [held, has, had] = [
      bindingsOfAll(this.side, [subject, ...(joiner?.joined ?? [])]),
      joiner ? bindingsOfAll(this.side, joiner.has) : this.side.bindingsByScope(identityIn(this.side, subject)),
      joiner ? bindingsOfAll(this.other, joiner.had) : this.other.bindingsByScope(otherIdentity),
    ];
    const [hasEverywhere, hadEverywhere] = [heldIn(has, undefined), heldIn(had, undefined)];
    const wide = `${this.idsOf(hasEverywhere)}/${this.idsOf(hadEverywhere)}`;
    return (namespace) => {
      const isWide = namespace === undefined;
      const [own, hadHere] = [heldIn(held, namespace), isWide ? [] : heldIn(had, namespace)];
      // Thousands of subjects hold the same few roles.
      const { rules, giving, candidates } = getOrCreate(
        this.classes,
        `${String(isWide)}/${wide}/${this.idsOf(own)}/${this.idsOf(hadHere)}`,
        () =>
          this.surplusOf(
            { own, before: [...hadEverywhere, ...hadHere], everywhere: isWide ? [] : hasEverywhere },
            isWide,
          ),
      );
      return rules.length === 0 ? NOTHING : new LazyExtraPermissions(rules, own, candidates, giving);
    };
  }

  private idsOf(subjectBindings: readonly SubjectBinding[]): string {
    let ids = "";
    for (const { role } of subjectBindings) ids += `${role ? getOrCreate(this.ids, role, () => this.ids.size) : ""},`;
    return ids;
  }

  private surplusOf({ own, before, everywhere }: BindingsOnBothSides, isWide: boolean): Surplus {
    const isHeld = ({ name, namespace }: Role): boolean =>
      before.some(({ role }) => role?.name === name && role.namespace === namespace);
    const candidates = own.map(({ role }) =>
      !role ? NO_RULES : isHeld(role) ? this.freshRules(role) : this.side.rulesOf(role),
    );
    const lists = candidates.filter(({ length }) => length > 0);
    if (lists.length === 0) return { rules: [], giving: new Set(), candidates };
    const groups = unique(lists.flatMap(groupsOf));
    const relevant = (policy: Policy, subjectBindings: readonly SubjectBinding[]): (readonly EffectiveRule[])[] =>
      subjectBindings.flatMap(({ role }) =>
        !role
          ? []
          : groups.length > 4
            ? [policy.rulesOf(role)]
            : groups.map((group) => bearingOn(candidateRules(policy, role, group), group)),
      );

    const held = [...relevant(this.other, before), ...relevant(this.side, everywhere)].filter(
      ({ length }) => length > 0,
    );
    const idsOf = (some: readonly (readonly EffectiveRule[])[]): string =>
      unique(some.map((list) => this.idOf(list)))
        .sort()
        .join();

    const key = `${String(isWide)}/${idsOf(lists)}/${idsOf(held)}`;
    const surplus = getOrCreate(this.known, key, () => surplusAmong(this.side.catalog, lists, held, isWide));
    return { ...surplus, candidates };
  }

  /** The same for lists of the same rules, so that tenants with equal roles share one answer. */
  private idOf(list: readonly EffectiveRule[]): number {
    return getOrCreate(this.ids, list, () => getOrCreate(this.ids, contentOf(list), () => this.ids.size));
  }
}

/** Few of the subjects are ever asked for their reasons. */
class LazyExtraPermissions implements ExtraPermissions {
  constructor(
    readonly rules: readonly PolicyRule[],
    private readonly subjectBindings: readonly SubjectBinding[],
    private readonly candidates: Surplus["candidates"],
    private readonly giving: ReadonlySet<string>,
  ) {}

  get matches(): Match[] {
    return this.subjectBindings.flatMap((subjectBinding, index) => {
      const rules = this.candidates[index] ?? NO_RULES;
      return rules.length === 0
        ? []
        : { subjectBinding, rules: rules.filter(({ rule }) => this.giving.has(ruleKey(rule))) };
    });
  }
}

function bearingOn(rules: readonly EffectiveRule[], group: string | undefined): readonly EffectiveRule[] {
  const groups = groupsOf(rules);
  return groups.includes(group) || (group !== undefined && groups.includes("*")) ? rules : NO_RULES;
}

function diffRoles(
  before: Policy,
  after: Policy,
  gains = new PermissionDiffer(after, before),
  losses = new PermissionDiffer(before, after),
): RoleDiff[] {
  const gone = before.snapshot.roles.filter(({ name, namespace }) => !after.role(name, namespace));
  const feeders = (policy: Policy, role: Role | undefined): Set<string> =>
    new Set(role?.selectors && policy.graph.feedersOf(role).map(({ name }) => name));
  const diffs: RoleDiff[] = [];
  for (const role of [...after.snapshot.roles, ...gone]) {
    const [old, next] = [before.role(role.name, role.namespace), after.role(role.name, role.namespace)];
    if (old === next && !role.selectors) continue;
    const [had, has] = [feeders(before, old), feeders(after, next)];
    const changes = {
      gained: gains.ofRole(next),
      lost: losses.ofRole(old),
      addedFeeders: [...has].filter((name) => !had.has(name)),
      removedFeeders: [...had].filter((name) => !has.has(name)),
    };
    if (Object.values(changes).some(({ length }) => length > 0)) diffs.push({ ...refOf(role), ...changes });
  }
  return diffs.sort(compareRefs);
}

/** The bindings of `side` that may give something new: those to a role with new rules, and those that differ. */
function* changedBindings(side: Policy, other: Policy, comparison: PermissionDiffer): Generator<Binding> {
  const added = new Set(differenceOf(other.snapshot.bindings, side.snapshot.bindings).added);
  const content = ({ roleRef, subjects }: Binding): string => keyOf(roleRef) + subjects.map(keyOf).join();
  let contents: Map<string, Binding> | undefined;
  for (const binding of side.snapshot.bindings) {
    if (comparison.freshRules(side.roleOf(binding)).length > 0) yield binding;
    else if (added.has(binding)) {
      const namesake = (contents ??= new Map(other.snapshot.bindings.map((each) => [keyOf(each), each]))).get(
        keyOf(binding),
      );
      if (!namesake || content(namesake) !== content(binding)) yield binding;
    }
  }
}

/** Those who sign in as a user or group on this side alone, once for each scope in which that one is bound. */
function* changedMemberships(side: Policy, other: Policy): Generator<Pick<Binding, "subjects" | "namespace">> {
  for (const { subject, joined } of joinersOf(side, other).values())
    for (const scopes of bindingsOfAll(side, joined))
      for (const namespace of scopes.keys()) yield { subjects: [subject], namespace };
}

/** A group answers for those who stay in it. Access that a subject has another way, through its groups or cluster-wide, is no gain and no loss. */
export function diffPolicies(before: Policy, after: Policy): { roles: RoleDiff[]; subjects: SubjectDiff[] } {
  const [gains, losses] = [new PermissionDiffer(after, before), new PermissionDiffer(before, after)];
  /** For each scope, the sides on which the subject's bindings changed. Only there can it have more than on the other. */
  const touched = new Map<string, { subject: Subject; scopes: Map<string | undefined, number> }>();
  for (const [side, policy, other, differ] of [
    [GAINS, after, before, gains],
    [LOSSES, before, after, losses],
  ] as const) {
    for (const { subjects, namespace } of [
      ...changedBindings(policy, other, differ),
      ...changedMemberships(policy, other),
    ]) {
      for (const named of subjects) {
        const make = () => ({
          subject: named.kind === "User" ? subjectOfUser(named.name) : named,
          scopes: new Map<string | undefined, number>(),
        });
        const { scopes } = getOrCreate(
          touched,
          named.kind === "Group" ? `g${named.name}` : `u${userNameOf(named)}`,
          make,
        );
        scopes.set(namespace, (scopes.get(namespace) ?? 0) | side);
      }
    }
  }
  const subjects: SubjectDiff[] = [];
  for (const { subject, scopes } of [...touched.values()].sort((a, b) => compareRefs(a.subject, b.subject))) {
    let [gainedIn, lostIn]: (ReturnType<PermissionDiffer["ofSubject"]> | undefined)[] = [];
    for (const namespace of [...scopes.keys()].sort()) {
      const sides = scopes.get(namespace) ?? 0;
      const gained = sides & GAINS ? (gainedIn ??= gains.ofSubject(subject))(namespace) : NOTHING;
      const lost = sides & LOSSES ? (lostIn ??= losses.ofSubject(subject))(namespace) : NOTHING;
      if (gained !== NOTHING || lost !== NOTHING) subjects.push({ subject, namespace, gained, lost });
    }
  }
  return { roles: diffRoles(before, after, gains, losses), subjects };
}
