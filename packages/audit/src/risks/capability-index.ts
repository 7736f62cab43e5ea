import {
  allBindingsFor,
  bindingsFor,
  getOrCreate,
  type Identity,
  identityOf,
  type Match,
  memoize,
  type Policy,
  type Role,
  type Subject,
  type SubjectBinding,
  subjectOfUser,
  withoutImplicitGroups,
} from "@rolegraph/rbac";
import { isDefaultMatch } from "../default-policy.ts";
import { CAPABILITY_RULES, CHAINED_RULES } from "./capability-rules.ts";
import { type EscalationStep, idOf, type RiskRule, type StepTarget } from "./risk-rule.ts";
import { clusterAdmin } from "./rules/cluster-admin.ts";
import { isNamedRule, ScopedPermissions } from "./scoped-permissions.ts";

/** An escalation step that is open in one scope. A large cluster has hundreds of thousands, so proofs are built on demand. */
export class HeldCapability {
  readonly riskRule: RiskRule;
  readonly scope: ScopedPermissions;
  readonly to: readonly StepTarget[];
  readonly isConditional: boolean;
  /** The permission that matters most is held for some names only. */
  readonly isNamed: boolean;
  /** The whole step rests on one binding. */
  readonly isSole: boolean;
  /** A match of the subject's own in this very scope, not Kubernetes' own if there is a choice. */
  readonly cause: Match | undefined;
  private readonly index: number;

  constructor(
    riskRule: RiskRule,
    scope: ScopedPermissions,
    index: number,
    step: EscalationStep,
    isOwn: (holding: SubjectBinding) => boolean,
  ) {
    this.riskRule = riskRule;
    this.scope = scope;
    this.index = index;
    this.to = step.to;
    this.isConditional = step.condition !== undefined;
    this.isNamed = step.needs[0]?.names !== undefined;
    const first = step.needs[0]?.matches[0]?.holding;
    let cause: Match | undefined;
    let isSole = true;
    for (const { matches } of step.needs) {
      for (const match of matches) {
        isSole &&= match.holding === first;
        if (match.holding.binding.namespace !== scope.namespace || !isOwn(match.holding)) continue;
        const isWider = cause?.rules.every(isNamedRule) && !match.rules.every(isNamedRule) && matches.includes(cause);
        if (!cause || isDefaultMatch(scope.policy, cause) || (isWider && !isDefaultMatch(scope.policy, match)))
          cause = match;
      }
    }
    this.cause = cause;
    this.isSole = isSole;
  }

  get step(): EscalationStep {
    return this.riskRule.steps(this.scope)[this.index] as EscalationStep;
  }

  get matches(): readonly Match[] {
    return this.step.needs.flatMap(({ matches }) => matches);
  }
}

const always = (): boolean => true;

/** Everyone whom a binding names. An account and the User of its name are one. */
export const boundSubjects = memoize(({ snapshot }: Policy): readonly Subject[] => {
  const subjects = new Map<string, Subject>();
  for (const binding of snapshot.bindings) {
    for (const subject of binding.subjects)
      getOrCreate(subjects, idOf(subject), () => (subject.kind === "User" ? subjectOfUser(subject.name) : subject));
  }
  return [...subjects.values()];
});

/** The capabilities of one policy's subjects. */
export class CapabilityIndex {
  private readonly bySubject = new Map<string, readonly HeldCapability[]>();
  private last?: { readonly key: string; readonly found: readonly HeldCapability[] };

  constructor(
    readonly policy: Policy,
    readonly riskRules: readonly RiskRule[],
  ) {}

  /** A cluster-wide capability is not repeated for a namespace, and cluster-admin stands for all other capabilities. */
  inScope(
    subjectBindings: readonly SubjectBinding[],
    namespace: string | undefined,
    isOwn: (holding: SubjectBinding) => boolean = always,
  ): HeldCapability[] {
    const permissions = new ScopedPermissions(this.policy, subjectBindings, namespace);
    const found: HeldCapability[] = [];
    for (const riskRule of this.riskRules) {
      const steps = riskRule.steps(permissions);
      for (let index = 0; index < steps.length; index++) {
        const each = new HeldCapability(riskRule, permissions, index, steps[index] as EscalationStep, isOwn);
        if (riskRule === clusterAdmin) return [each];
        if (each.cause) found.push(each);
      }
    }
    return found;
  }

  /** The capabilities that rest on a binding to this very subject. Permissions of implicit groups count towards them. */
  ofSubject(subject: Subject): readonly HeldCapability[] {
    return getOrCreate(this.bySubject, idOf(subject), () => {
      const isOwn = ({ subject: named }: SubjectBinding): boolean =>
        subject.kind === "Group" ? named.name === subject.name : named.kind !== "Group";
      return this.across(
        identityOf(subject),
        this.policy.bindingsByScope(withoutImplicitGroups(subject))[0]?.keys() ?? [],
        isOwn,
      );
    });
  }

  /** What the role gives by itself, bound in a namespace or cluster-wide. The binding's name is empty. */
  ofRole(role: Role, namespace: string | undefined): HeldCapability[] {
    const kind = namespace === undefined ? "ClusterRoleBinding" : "RoleBinding";
    const binding = { kind, name: "", namespace, roleRef: role, subjects: [] } as const;
    return this.inScope([{ subject: { kind: "User", name: "" }, binding, role }], namespace);
  }

  /** The last identity is remembered: a subject's page asks for its risks and then for its paths. */
  ofIdentity(identity: Identity): readonly HeldCapability[] {
    const key = JSON.stringify(identity);
    if (this.last?.key !== key) {
      const scopes = new Set(allBindingsFor(this.policy, identity).map(({ binding }) => binding.namespace));
      this.last = { key, found: this.across(identity, scopes, always) };
    }
    return this.last.found;
  }

  private across(
    identity: Identity,
    within: Iterable<string | undefined>,
    isOwn: (holding: SubjectBinding) => boolean,
  ): HeldCapability[] {
    const scopes = [...within];
    const held = this.policy.bindingsByScope(identity);
    const everywhere = bindingsFor(this.policy, identity, undefined);
    const found = scopes.includes(undefined) ? this.inScope(everywhere, undefined, isOwn) : [];
    if (found[0]?.riskRule === clusterAdmin) return found;
    for (const namespace of scopes) {
      if (namespace === undefined) continue;
      const subjectBindings = everywhere.concat(...held.map((each) => each.get(namespace) ?? []));
      for (const each of this.inScope(subjectBindings, namespace, isOwn)) found.push(each);
    }
    return found;
  }
}

export const capabilitiesOf = memoize((policy: Policy) => new CapabilityIndex(policy, CAPABILITY_RULES));

/** Only those that give further permissions, which is all that a way to a request needs. */
export const chainedCapabilitiesOf = memoize((policy: Policy) => new CapabilityIndex(policy, CHAINED_RULES));
