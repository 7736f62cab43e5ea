/** The kinds of edit that a plan is made of. */
import type { Binding, OperatorStep, PolicyRule, Role, Subject } from "@rolegraph/rbac";
import type { Installation } from "../operators/installations.ts";

/** The least harmful first. Those before `narrow` take nothing from a person that they work with by hand. */
export const EDIT_KINDS = [
  "dead-binding",
  "pod-security",
  "operator-flag",
  "feeder-label",
  "move-account",
  "narrow",
  "unbind",
] as const;

/** Some requests that a role is to lose. */
export interface Unwanted {
  readonly id: string;
  /** Whether the rule allows one of them. */
  isMetBy(rule: PolicyRule): boolean;
}

/** The objects are those of the policy before any edit. `key` is the same for edits that do the same. */
export type PlannedEdit = { readonly key: string } & (
  | {
      readonly kind: "dead-binding" | "unbind";
      readonly binding: Binding;
      readonly subject: Subject;
      readonly reason?: string;
    }
  /** `beside` is the binding next to which the Namespace is written, if the manifests lack it. */
  | { readonly kind: "pod-security"; readonly namespace: string; readonly beside: Binding }
  | {
      readonly kind: "operator-flag";
      readonly installation: Installation;
      readonly setting: NonNullable<OperatorStep["closingFlag"]>;
    }
  | { readonly kind: "feeder-label"; readonly feeder: Role; readonly labels: readonly string[] }
  | { readonly kind: "move-account"; readonly account: Subject }
  | { readonly kind: "narrow"; readonly binding: Binding; readonly unwanted: Unwanted }
);

export function costOfEdit({ kind }: Pick<PlannedEdit, "kind">): number {
  return EDIT_KINDS.indexOf(kind);
}
