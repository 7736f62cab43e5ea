import { type Match, memoize, Policy, type Role, type SubjectBinding } from "@rolegraph/rbac";
import { isDefaultMatch } from "../default-policy.ts";
import type { Permission } from "./permission.ts";
import type { EscalationStep, RiskRule } from "./risk-rule.ts";
import { EVERY_NAMESPACE, isNamedRule, ScopedPermissions } from "./scoped-permissions.ts";
import type { StepTarget } from "./step-target.ts";

/** An escalation step without its scope and its proof, so that all scopes of a class share it. */
export interface StepOutline extends Pick<EscalationStep, "allows" | "offer" | "within" | "restsOnOthers"> {
  readonly riskRule: RiskRule;
  /** Among the rule's steps. */
  readonly index: number;
  readonly to: readonly StepTarget[];
  readonly isConditional: boolean;
  readonly isNamed: boolean;
  /** Some permission of the step is held for certain objects only. */
  readonly isLimited: boolean;
  readonly isSole: boolean;
  /** Where the cause is: among the step's needs, among that need's matches, and among the scope's bindings. */
  readonly cause: { readonly need: number; readonly match: number; readonly subjectBinding: number } | undefined;
  /** The cause's rules, if its role is aggregated. Such a role is alone in its class, so they are the same for all. */
  readonly rules: Match["rules"] | undefined;
}

/** One identity's bindings in one namespace, or cluster-wide. */
export interface Scope {
  readonly policy: Policy;
  readonly subjectBindings: readonly SubjectBinding[];
  /** Undefined for the whole cluster. */
  readonly namespace: string | undefined;
}

export type IsOwn = (subjectBinding: SubjectBinding) => boolean;

export function outlineOf(
  { policy, subjectBindings, namespace }: Scope,
  riskRule: RiskRule,
  index: number,
  { needs, to, condition, allows, offer, within, restsOnOthers }: EscalationStep,
  isOwn: IsOwn,
): StepOutline {
  const first = needs[0]?.matches[0]?.subjectBinding;
  let found: Match | undefined;
  let cause: StepOutline["cause"];
  let isSole = true;
  for (const [need, { matches }] of needs.entries()) {
    for (const [at, match] of matches.entries()) {
      isSole &&= match.subjectBinding === first;
      if (match.subjectBinding.binding.namespace !== namespace || !isOwn(match.subjectBinding)) continue;
      const isWider = found?.rules.every(isNamedRule) && !match.rules.every(isNamedRule) && matches.includes(found);
      if (!found || isDefaultMatch(policy, found) || (isWider && !isDefaultMatch(policy, match)))
        [found, cause] = [match, { need, match: at, subjectBinding: subjectBindings.indexOf(match.subjectBinding) }];
    }
  }
  const rules = found?.subjectBinding.role?.selectors && found.rules;
  return {
    riskRule,
    index,
    to,
    allows,
    offer,
    within,
    restsOnOthers,
    isConditional: condition !== undefined,
    isNamed: needs[0]?.names !== undefined,
    isLimited: needs.some(({ names, among }) => names ?? among),
    isSole,
    cause,
    rules,
  };
}

const permissionsIn = memoize(
  ({ policy, subjectBindings, namespace }: Scope) => new ScopedPermissions(policy, subjectBindings, namespace),
);

/** An escalation step that is open in one scope. A large cluster has hundreds of thousands, so proofs are built on demand. */
export class HeldCapability {
  constructor(
    readonly outline: StepOutline,
    readonly scope: Scope,
  ) {}

  get riskRule(): RiskRule {
    return this.outline.riskRule;
  }

  /** The one namespace to which the step is confined, if any. */
  get confinedTo(): string | undefined {
    return this.scope.namespace === EVERY_NAMESPACE ? undefined : this.scope.namespace;
  }

  get to(): readonly StepTarget[] {
    const { to, within } = this.outline;
    const first = to[0];
    // The accounts that a step reaches are always those of its own scope.
    if (first?.type !== "accounts") return to;
    const { type, which } = first;
    return within?.map((namespace) => ({ type, which, namespace })) ?? [{ type, which, namespace: this.confinedTo }];
  }

  /** The requests that the step may be taken by. */
  get permissions(): Permission {
    return this.outline.offer?.needs.flat() ?? this.riskRule.permissions;
  }

  get isConditional(): boolean {
    return this.outline.isConditional;
  }

  /** The permission that matters most is held for some names only. */
  get isNamed(): boolean {
    return this.outline.isNamed;
  }

  /** The objects to which the rule's steps in this scope are limited. Undefined if this step has no such limit. */
  get names(): string[] | undefined {
    if (!this.outline.isLimited) return undefined;
    const needs = this.riskRule.steps(permissionsIn(this.scope)).flatMap((step) => step.needs);
    return needs.flatMap(({ names, among }) => among ?? names ?? []);
  }

  /** The whole step rests on one binding. */
  get isSole(): boolean {
    return this.outline.isSole;
  }

  /** The binding of `cause`. */
  get subjectBinding(): SubjectBinding | undefined {
    const { cause } = this.outline;
    return cause && this.scope.subjectBindings[cause.subjectBinding];
  }

  /** The role in which the first rule of `cause` is written. */
  get origin(): Role | undefined {
    return this.outline.rules?.[0]?.origins[0]?.role ?? this.subjectBinding?.role;
  }

  /** A match of the subject's own in this very scope, not Kubernetes' own if there is a choice. */
  get cause(): Match | undefined {
    const { cause } = this.outline;
    return cause && this.step.needs[cause.need]?.matches[cause.match];
  }

  /** Whether Kubernetes itself gives the cause. */
  get isDefault(): boolean {
    return this.subjectBinding?.binding.builtIn === true && isDefaultMatch(this.scope.policy, this.cause as Match);
  }

  get step(): EscalationStep {
    return this.riskRule.steps(permissionsIn(this.scope))[this.outline.index] as EscalationStep;
  }

  get matches(): readonly Match[] {
    return this.step.needs.flatMap(({ matches }) => matches);
  }
}
