import { ruleStatusOf, type Origin, type RuleStatus } from "./aggregation.ts";
import type { Binding, BindingKind, ObjectRef, PolicyRule, RoleKind, SourceLocation, Subject } from "./model.ts";
import type { Policy } from "./policy.ts";
import { roleRefOf } from "./refs.ts";
import type { Match } from "./traversal.ts";

/** The role in which a rule is written, and where. */
export interface RuleOrigin extends ObjectRef<RoleKind> {
  /** The rule's place in that role's own `rules`, from 0. */
  readonly index: number;
  readonly standing: RuleStatus;
  readonly source?: SourceLocation;
}

/** One reason why a request is allowed: subject → binding → role → feeders → rule. */
export interface Grant {
  /** The subject that the binding names, which may be a group of the identity that was asked about. */
  readonly subject: Subject;
  readonly binding: ObjectRef<BindingKind> & Pick<Binding, "source" | "pattern">;
  readonly role: ObjectRef<RoleKind>;
  /** The ways from `role` to `origin`, shortest first, each ending in `origin`. `[[]]` when they are the same role. */
  readonly chains: readonly (readonly string[])[];
  /** Set when there may be more ways than `chains` lists. */
  readonly moreChains?: boolean;
  readonly origin: RuleOrigin;
  readonly rule: PolicyRule;
}

/** A binding, its role, and the feeders from there to where the rules are written. */
export type Route = Pick<Grant, "binding" | "role" | "chains">;

export function describeOrigin(policy: Policy, { role, index }: Origin): RuleOrigin {
  const { kind, name, namespace } = role;
  const source = role.source && { ...role.source, line: role.ruleLines?.[index] ?? role.source.line };
  return { kind, name, namespace, index, standing: ruleStatusOf(policy.graph, role), source };
}

export function grantsOf(policy: Policy, matches: readonly Match[]): Grant[] {
  const grants: Grant[] = [];
  for (const { subjectBinding, rules } of matches) {
    const { kind, name, namespace, source, authorizer, pattern } = subjectBinding.binding;
    const binding = { kind, name, namespace, source, ...(authorizer && { authorizer, pattern }) };
    const role = roleRefOf(subjectBinding.binding);
    for (const { rule, origins } of rules) {
      for (const origin of origins) {
        const { chains, more } = policy.chains(subjectBinding.role ?? origin.role, origin.role);
        grants.push({
          subject: subjectBinding.subject,
          binding,
          role,
          chains,
          moreChains: more || undefined,
          origin: describeOrigin(policy, origin),
          rule,
        });
      }
    }
  }
  return grants;
}
