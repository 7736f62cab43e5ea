import { keyOf, type PolicyRule, type Severity, type Subject, userNameOf } from "@rolegraph/rbac";
import type { OpenOffer } from "../operators/offers.ts";
import type { Permission } from "./permission.ts";
import type { HeldPermission, ScopedPermissions } from "./scoped-permissions.ts";
import type { StepTarget } from "./step-target.ts";

export const ADMIN = "cluster-admin";

/** Requests whose result a step gets for its holder, although no rule allows them. */
export interface Allowance {
  readonly rule: PolicyRule;
  /** As in "… and so gets any Secret that a pod mounts". */
  readonly gives: string;
  /** It takes a pod that runs in the namespace already. */
  readonly needsPod?: boolean;
  readonly condition?: string;
}

export interface EscalationStep {
  /** What the holder does, as in "… can create a token". */
  readonly action: string;
  /** The permissions that the step takes, all together. The first matters most. */
  readonly needs: readonly HeldPermission[];
  readonly to: readonly StepTarget[];
  /** What must also be true, and cannot be seen in RBAC. */
  readonly condition?: string;
  readonly allows?: readonly Allowance[];
  /** An operator takes the step for the holder. */
  readonly offer?: OpenOffer;
  /** Of a cluster-wide step that works in some namespaces only: those. */
  readonly within?: readonly string[];
  /** It works for an account that does not exist, too. */
  readonly needsNoAccount?: boolean;
  /** It depends on roles or bindings that the holder does not hold. */
  readonly restsOnOthers?: boolean;
}

/** A permission, or several together, that leads to more than it says. */
export interface RiskRule {
  readonly name: string;
  readonly title: string;
  readonly why: string;
  /** The recommendation's number in the CIS Kubernetes Benchmark. */
  readonly cis?: string;
  /** The severity when held cluster-wide. In one namespace the severity is one level lower. */
  readonly severity: Severity;
  /** A repair short of taking the permission away. */
  readonly narrower?: string;
  /** Every request that `steps` asks about, beside those of operators. */
  readonly permissions: Permission;
  /** It stands for all other rules, and to have it is no step. */
  readonly coversAll?: boolean;
  /** It is about what may be installed later. Whatever is dangerous today shows under another rule. */
  readonly isPotential?: boolean;
  /** It is as severe in one namespace, since it leads out of that. */
  readonly leavesNamespace?: boolean;
  /** Everyone understands it, so it is told before others of its severity. */
  readonly isPlain?: boolean;
  /** In a namespace that enforces Pod Security, it takes a further permission. */
  readonly yieldsToPodSecurity?: boolean;
  /** Its title says where it holds. */
  readonly hasFixedPlace?: boolean;
  /** The rare one of its permissions, which counts together with the others of another identity. */
  readonly half?: {
    readonly permission: Permission;
    /** Each identity can do its part by itself. */
    readonly needsNoBinding?: boolean;
    /** The other identity may help by merely being bound to a role, whatever that allows. */
    readonly usesAnyRole?: boolean;
  };
  steps(scope: ScopedPermissions): readonly EscalationStep[];
}

export function keyOfTarget(target: StepTarget): string {
  switch (target.type) {
    case "target":
      return `t${target.name}`;
    case "subject":
      return (target.isBorrowed ? "b" : "") + idOf(target.subject);
    case "accounts":
      return `a${target.which}/${target.namespace ?? ""}`;
    case "anyone":
      return `e${String(target.groups)}`;
    case "role":
      return `r${target.namespace ?? ""}/${keyOf(target.role)}`;
  }
}

/** Equal for an account and the User of its name. */
export function idOf(subject: Subject): string {
  return subject.kind === "Group" ? `g${subject.name}` : `u${userNameOf(subject)}`;
}

export function toTarget(name: string): StepTarget {
  return { type: "target", name };
}

/** The parts of a rule that is one permission and leads straight to a target. */
export function stepToTarget(
  wanted: Permission,
  action: string,
  name: string,
  condition?: string,
): Pick<RiskRule, "permissions" | "steps"> {
  const to = [toTarget(name)];
  const steps: RiskRule["steps"] = (scope) => {
    const held = scope.held(wanted);
    return held ? [{ action, needs: [held], to, condition }] : [];
  };
  return { permissions: wanted, steps };
}
