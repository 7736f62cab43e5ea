import { gapOver } from "../gaps.ts";
import { type Identity, userNameOf } from "../identity.ts";
import type { Binding, Labels, ObjectRef, PolicyRule, RbacObject, Snapshot } from "../model.ts";
import type { Policy } from "../policy.ts";
import { isRole, keyOf, roleRefOf } from "../refs.ts";
import { bindingsFor, plainRulesOf } from "../traversal.ts";
import { type ApplyOptions, write, type WriteResult } from "./write.ts";

/** Manifests to write and objects to delete. Deletions come first. */
export interface Change extends ApplyOptions {
  readonly snapshot: Snapshot;
  /** The keys of the snapshot's roles and bindings, in the order in which they are written. */
  readonly order: readonly string[];
  readonly deletions: readonly ObjectRef[];
  /** The manifests' kinds other than roles and bindings. Writing those is not judged. */
  readonly otherKinds?: readonly string[];
  /** The annotations of the roles that have any, by key. A link carries the keys alone. */
  readonly annotations?: ReadonlyMap<string, Labels | undefined>;
}

/** A role or binding to write or, without `given`, to delete. */
export interface WriteStep {
  readonly ref: ObjectRef;
  readonly given?: RbacObject;
}

export function stepsOf({ snapshot, order, deletions }: Change): WriteStep[] {
  const position = new Map(order.map((key, index) => [key, index]));
  const place = (object: RbacObject): number => position.get(keyOf(object)) ?? order.length;
  const objects = [...snapshot.roles, ...snapshot.bindings].sort((a, b) => place(a) - place(b));
  return [...deletions.map((ref) => ({ ref })), ...objects.map((given) => ({ ref: given, given }))];
}

/** A policy while a change is being written to it, before the aggregation controller has caught up. */
export class PendingWrites {
  /** What has been written, by key. A deleted object is there as undefined. */
  readonly written = new Map<string, RbacObject | undefined>();

  constructor(readonly policy: Policy) {}

  find(ref: ObjectRef): RbacObject | undefined {
    if (this.written.has(keyOf(ref))) return this.written.get(keyOf(ref));
    const found = ref.kind.endsWith("Role") ? this.policy.role(ref.name, ref.namespace) : this.policy.binding(ref);
    return found?.authorizer ? undefined : found;
  }

  rulesOf(ref: ObjectRef): readonly PolicyRule[] {
    const role = this.find(ref);
    if (!role || !isRole(role)) return [];
    const old = role.selectors && this.policy.role(ref.name);
    return old ? plainRulesOf(this.policy, old) : role.rules;
  }

  /** The result that the step would have. Nothing is written until `commit`. */
  plan({ ref, given }: WriteStep, applyOptions: ApplyOptions): WriteResult {
    const old = this.find(ref);
    if (given) return write(old, given, this.rulesOf(ref), applyOptions);
    if (old) return { outcome: "deleted", result: undefined };
    const isUnread = gapOver(this.policy, `${ref.kind.toLowerCase()}s`, ref.namespace);
    const reason = isUnread
      ? "The object could not be read, so the effect of deleting it is unknown."
      : "There is no such object to delete.";
    return { outcome: "refused", result: undefined, reason };
  }

  commit({ ref }: WriteStep, { outcome, result }: WriteResult): void {
    if (outcome !== "refused" && outcome !== "unchanged") this.written.set(keyOf(ref), result);
  }

  /** What other authorizers allow the identity. It lets a request pass, but does not count as held when a role is written or bound. */
  allowedBeside(identity: Identity, namespace: string | undefined): PolicyRule[] {
    return bindingsFor(this.policy, identity, namespace).flatMap(({ role }) => (role?.authorizer ? role.rules : []));
  }

  /** The rules that the identity holds cluster-wide and in the namespace. */
  heldBy(identity: Identity, namespace: string | undefined): PolicyRule[] {
    const names = (binding: Binding): boolean =>
      binding.subjects.some((each) =>
        each.kind === "Group" ? identity.groups.includes(each.name) : userNameOf(each) === identity.user,
      );
    const bindings = bindingsFor(this.policy, identity, namespace).flatMap(({ binding }) =>
      this.written.has(keyOf(binding)) ? [] : binding,
    );
    for (const object of this.written.values()) {
      if (object && !isRole(object) && (object.namespace ?? namespace) === namespace && names(object))
        bindings.push(object);
    }
    const roles = new Map(bindings.map(roleRefOf).map((ref) => [keyOf(ref), ref]));
    return [...roles.values()].flatMap((ref) => this.rulesOf(ref));
  }
}
