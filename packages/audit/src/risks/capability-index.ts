import {
  type BindingsByScope,
  canonicalSubject,
  getOrCreate,
  type Identity,
  identityOf,
  isSameList,
  memoize,
  Policy,
  type Role,
  type Subject,
  type SubjectBinding,
  SubjectMap,
  unique,
} from "@rolegraph/rbac";
import type { SubjectRisk } from "./binding-rule.ts";
import { CAPABILITY_RULES, CHAINED_RULES } from "./capability-rules.ts";
import { HeldCapability, type IsOwn, outlineOf, type Scope, type StepOutline } from "./held-capability.ts";
import type { RiskRule } from "./risk-rule.ts";
import { HARMLESS, RoleClasses } from "./role-classes.ts";
import { ScopedPermissions, traitsOf } from "./scoped-permissions.ts";
import { TARGET_STEPS } from "./target-steps.ts";

const always = (): boolean => true;
const MIN_KEPT = 100_000;
const NONE: readonly never[] = [];

/** Everyone whom a binding names. An account and the User of its name are one. */
export const boundSubjects = memoize(({ snapshot }: Policy): readonly Subject[] => {
  const subjects: Subject[] = [];
  const seen = new SubjectMap<true>();
  for (const binding of snapshot.bindings) {
    for (const subject of binding.subjects) {
      if (seen.get(subject)) continue;
      seen.set(subject, true);
      subjects.push(canonicalSubject(subject));
    }
  }
  return subjects;
});

interface Evaluation {
  readonly outlines: readonly StepOutline[];
  /** The steps hold for this scope alone, and in this very policy. */
  readonly dependsOnScope: boolean;
}

/** A class of scopes, as a node in a tree of numbers: the place, then each binding. Building a text as its key takes longer. */
class ClassKey {
  evaluation?: Evaluation;
  private following?: Map<number, ClassKey>;

  next(number: number): ClassKey {
    let key = (this.following ??= new Map<number, ClassKey>()).get(number);
    if (!key) this.following.set(number, (key = new ClassKey()));
    return key;
  }
}

/** One subject's bindings, and what they give. */
export interface Audited {
  readonly own: BindingsByScope;
  /** Those of its implicit groups. */
  readonly implicit: readonly BindingsByScope[];
  readonly capabilities: readonly HeldCapability[];
  /** Kept here for as long as the capabilities last: the rules on who is bound read no other subject's bindings. */
  risks?: readonly SubjectRisk[];
}

/** What outlives a change of bindings. */
interface Lasting {
  readonly roles: RoleClasses;
  /** The steps of each class of scopes. */
  readonly classes: ClassKey;
  subjects: SubjectMap<Audited>;
  /** How many entries that has got, with those of subjects who are gone. */
  written: number;
}

const lastingIn = memoize((policy: Policy) =>
  memoize((_: readonly RiskRule[]): Lasting => ({
    roles: new RoleClasses(policy),
    classes: new ClassKey(),
    subjects: new SubjectMap(),
    written: 0,
  })),
);

/** The capabilities of one policy's subjects. The rules run once for each class of equal scopes. */
export class CapabilityIndex {
  private readonly bySubject = new SubjectMap<Audited>();
  private readonly implicitIn = new Map<string | undefined, readonly BindingsByScope[]>();
  private readonly unbound: Policy;
  private readonly lasting: Lasting;
  private withoutEks?: CapabilityIndex;
  private scopeDependentCount = 0;
  private last?: { readonly key: string; readonly found: readonly HeldCapability[] };

  constructor(
    readonly policy: Policy,
    readonly riskRules: readonly RiskRule[],
  ) {
    this.unbound = policy.withoutBindings;
    this.lasting = lastingIn(this.unbound)(riskRules);
    if (this.lasting.written > 4 * policy.snapshot.bindings.length + MIN_KEPT)
      Object.assign(this.lasting, { subjects: new SubjectMap(), written: 0 });
  }

  /** A cluster-wide capability is not repeated for a namespace, and cluster-admin stands for all other capabilities. */
  inScope(
    subjectBindings: readonly SubjectBinding[],
    namespace: string | undefined,
    isOwn: IsOwn = always,
    found: HeldCapability[] = [],
  ): HeldCapability[] {
    const key = this.classOf(subjectBindings, namespace, isOwn);
    let evaluation = key?.evaluation;
    if (!evaluation) {
      evaluation = this.evaluate({ policy: this.policy, subjectBindings, namespace }, isOwn);
      if (key && !evaluation.dependsOnScope) key.evaluation = evaluation;
    }
    const dependsOnScope = key === undefined || evaluation.dependsOnScope;
    if (dependsOnScope) this.scopeDependentCount++;
    // A capability that lasts must not keep this policy, and all that is worked out from it, alive.
    const scope = { policy: dependsOnScope ? this.policy : this.unbound, subjectBindings, namespace };
    for (const outline of evaluation.outlines) found.push(new HeldCapability(outline, scope));
    return found;
  }

  /** The capabilities that rest on a binding to this very subject. Permissions of implicit groups count towards them. */
  ofSubject(subject: Subject): readonly HeldCapability[] {
    return this.audit(subject)?.capabilities ?? NONE;
  }

  /** Undefined for a subject that no binding names. */
  audit(subject: Subject): Audited | undefined {
    let audited = this.bySubject.get(subject);
    const own = audited ? undefined : this.policy.bindingsOf(subject);
    if (own) this.bySubject.set(subject, (audited = this.workOut(subject, own)));
    return audited;
  }

  /** The subject's own bindings, and those of its implicit groups. */
  heldBy(subject: Subject): readonly BindingsByScope[] {
    const audited = this.audit(subject);
    return audited ? [audited.own, ...audited.implicit] : this.implicitOf(subject);
  }

  /** What the role gives by itself, bound in a namespace or cluster-wide. The binding's name is empty. */
  ofRole(role: Role, namespace: string | undefined): HeldCapability[] {
    const kind = namespace === undefined ? "ClusterRoleBinding" : "RoleBinding";
    const binding = { kind, name: "", namespace, roleRef: role, subjects: [] } as const;
    return this.inScope([{ subject: { kind: "User", name: "" }, binding, role }], namespace);
  }

  /** The index for a target, since EKS's access policies do not apply under impersonation. */
  indexFor({ isBorrowed }: { readonly isBorrowed?: boolean }): CapabilityIndex {
    if (!isBorrowed) return this;
    const { snapshot } = this.policy;
    return (this.withoutEks ??= new CapabilityIndex(
      new Policy(
        { ...snapshot, bindings: snapshot.bindings.filter(({ authorizer }) => authorizer !== "eks") },
        this.policy,
      ),
      this.riskRules,
    ));
  }

  /** Where a target leads on to. */
  ofTarget(name: string): HeldCapability[] {
    const [rule, scope] = [
      TARGET_STEPS.get(name),
      { policy: this.unbound, subjectBindings: NONE, namespace: undefined },
    ];
    const steps = rule?.steps(new ScopedPermissions(this.unbound, NONE, undefined)) ?? [];
    return steps.flatMap((step, index) =>
      rule ? new HeldCapability(outlineOf(scope, rule, index, step, always), scope) : [],
    );
  }

  /** The last identity is remembered: a subject's page asks for its risks and then for its paths. */
  ofIdentity(identity: Identity): readonly HeldCapability[] {
    const key = JSON.stringify(identity);
    if (this.last?.key !== key) {
      const held = this.policy.bindingsByScope(identity);
      this.last = { key, found: this.across(held, unique(held.flatMap((scopes) => [...scopes.keys()])), always) };
    }
    return this.last.found;
  }

  private implicitOf(subject: Subject): readonly BindingsByScope[] {
    const find = (): BindingsByScope[] =>
      this.policy.bindingsByScope({
        groups: identityOf(subject).groups.filter((name) => subject.kind !== "Group" || name !== subject.name),
      });
    // All accounts of a namespace are in the same groups, and so are all people.
    return subject.kind === "ServiceAccount" || !subject.name.startsWith("system:")
      ? getOrCreate(this.implicitIn, subject.namespace, find)
      : find();
  }

  private workOut(subject: Subject, own: BindingsByScope): Audited {
    const [implicit, earlier] = [this.implicitOf(subject), this.lasting.subjects.get(subject)];
    if (earlier?.own === own && isSameList(earlier.implicit, implicit)) return earlier;
    const isOwn: IsOwn = ({ subject: named }) =>
      subject.kind === "Group" ? named.name === subject.name : named.kind !== "Group";
    const before = this.scopeDependentCount;
    const audited = {
      own,
      implicit,
      capabilities: this.across([own, ...implicit], [...own.keys()], isOwn),
      risks: undefined,
    };
    if (this.scopeDependentCount > before) return audited;
    this.lasting.subjects.set(subject, audited);
    this.lasting.written++;
    return audited;
  }

  private across(
    held: readonly BindingsByScope[],
    scopes: readonly (string | undefined)[],
    isOwn: IsOwn,
  ): HeldCapability[] {
    const joined = (earlier: readonly SubjectBinding[], namespace: string | undefined): readonly SubjectBinding[] => {
      let all = earlier;
      for (const each of held) all = joinedLists(all, each.get(namespace));
      return all;
    };
    const everywhere = joined(NONE, undefined);
    const found = scopes.includes(undefined) ? this.inScope(everywhere, undefined, isOwn) : [];
    if (found[0]?.riskRule.coversAll) return found;
    for (const namespace of scopes)
      if (namespace !== undefined) this.inScope(joined(everywhere, namespace), namespace, isOwn, found);
    return found;
  }

  /** Undefined where one of Kubernetes' own bindings may be a cause, which takes a look at the binding itself. */
  private classOf(
    subjectBindings: readonly SubjectBinding[],
    namespace: string | undefined,
    isOwn: IsOwn,
  ): ClassKey | undefined {
    const { isClusterWide, reachesSystem, isGuarded, operators } = traitsOf(this.unbound, namespace);
    let key = this.lasting.classes.next(
      Number(isClusterWide) +
        2 * Number(reachesSystem) +
        (isGuarded === undefined ? 0 : isGuarded ? 4 : 8) +
        16 * operators.id,
    );
    for (const subjectBinding of subjectBindings) {
      const role = this.lasting.roles.of(subjectBinding.role);
      const isHere = subjectBinding.binding.namespace === namespace;
      if (role !== HARMLESS && isHere && subjectBinding.binding.builtIn) return undefined;
      key = key.next(role === HARMLESS ? HARMLESS : role * 4 + Number(isHere) + 2 * Number(isOwn(subjectBinding)));
    }
    return key;
  }

  private evaluate(scope: Scope, isOwn: IsOwn): Evaluation {
    const permissions = new ScopedPermissions(scope.policy, scope.subjectBindings, scope.namespace);
    let outlines: StepOutline[] = [];
    for (const riskRule of this.riskRules) {
      const own = riskRule.steps(permissions).map((step, index) => outlineOf(scope, riskRule, index, step, isOwn));
      const isAdmin = riskRule.coversAll === true && own.length > 0;
      if (own.length > 0) outlines = isAdmin ? own : outlines.concat(own.filter(({ cause }) => cause));
      if (isAdmin) break;
    }
    return { outlines, dependsOnScope: permissions.dependsOnScope };
  }
}

export function joinedLists<Item>(a: readonly Item[], b: readonly Item[] | undefined): readonly Item[] {
  return !b ? a : a.length === 0 ? b : a.concat(b);
}

export const capabilitiesOf = memoize((policy: Policy) => new CapabilityIndex(policy, CAPABILITY_RULES));

/** Only those that give further permissions, which is all that a way to a request needs. */
export const chainedCapabilitiesOf = memoize((policy: Policy) => new CapabilityIndex(policy, CHAINED_RULES));
