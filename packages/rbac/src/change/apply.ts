import type { ObjectRef, RbacObject, Role, Snapshot } from "../model.ts";
import { overlay, unfreezeAggregates } from "../overlay.ts";
import { Policy } from "../policy.ts";
import { isRole, keyOf, refOf } from "../refs.ts";
import { plainRulesOf } from "../traversal.ts";
import { type Change, PendingWrites, stepsOf } from "./pending-writes.ts";
import type { WriteResult } from "./write.ts";

export interface WriteOutcome extends ObjectRef, Pick<WriteResult, "outcome" | "reason"> {}

/** Members of a cycle keep the rules that they have now, whatever becomes of their feeders. */
function withCyclesStored(policy: Policy): Snapshot {
  const keep = (role: Role): Role =>
    policy.graph.cycleOf(role) && !role.stored
      ? { ...role, rules: plainRulesOf(policy, role), ruleLines: undefined, stored: "exported" }
      : role;
  return { ...policy.snapshot, roles: policy.snapshot.roles.map(keep) };
}

/** The state that a cluster settles to after the change, written by someone who may write anything. */
export function applyChange(before: Policy, change: Change): { snapshot: Snapshot; outcomes: WriteOutcome[] } {
  const isLive = before.snapshot.roles.some(({ stored }) => stored === "live");
  const hasCycle = before.graph.order.some(({ length }) => length > 1);
  const base = isLive || hasCycle ? new Policy(unfreezeAggregates(withCyclesStored(before))) : before;
  const writes = new PendingWrites(base);
  const outcomes = stepsOf(change).map((step) => {
    const planned = writes.plan(step, change);
    writes.commit(step, planned);
    return { ...refOf(step.ref), outcome: planned.outcome, reason: planned.reason };
  });

  const names = new Set(outcomes.map(({ name }) => name));
  const untouched = (object: RbacObject): boolean => !names.has(object.name) || !writes.written.has(keyOf(object));
  const written = [...writes.written.values()].filter((object) => object !== undefined);
  const snapshot = {
    ...overlay(base.snapshot, { ...change.snapshot, roles: [], bindings: [] }),
    roles: [...base.snapshot.roles.filter(untouched), ...written.filter(isRole)],
    bindings: [
      ...base.snapshot.bindings.filter(untouched),
      ...written.flatMap((object) => (isRole(object) ? [] : object)),
    ],
  };
  return { snapshot, outcomes };
}
