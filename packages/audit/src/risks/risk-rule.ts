import { keyOf, type Severity, type Subject, userNameOf } from "@rolegraph/rbac";
import type { HeldPermission, Permission, ScopedPermissions } from "./scoped-permissions.ts";
import type { StepTarget } from "./step-target.ts";

export const ADMIN = "cluster-admin";

export interface EscalationStep {
  /** What the holder does, as in "… can create a token". */
  readonly action: string;
  /** The permissions that the step takes, all together. The first matters most. */
  readonly needs: readonly HeldPermission[];
  readonly to: readonly StepTarget[];
  /** What must also be true, and cannot be seen in RBAC. */
  readonly condition?: string;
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
  /** Every request that `steps` asks about. A change that allows none of any rule's needs no new audit. */
  readonly permissions: Permission;
  steps(scope: ScopedPermissions): readonly EscalationStep[];
}

export function keyOfTarget(target: StepTarget): string {
  switch (target.type) {
    case "target":
      return `t${target.name}`;
    case "subject":
      return idOf(target.subject);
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
