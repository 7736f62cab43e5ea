/** The API server's checks on whoever writes a role or binding. */
import { append, groupBy, memoize } from "../collections.ts";
import { compact, uncovered } from "../covers.ts";
import { formatRef } from "../format.ts";
import { gapOver, gapOverRoleOf, gapsOverAccess } from "../gaps.ts";
import { type Identity, isSuperuser } from "../identity.ts";
import { type ObjectRef, type PolicyRule, RBAC_GROUP, type RbacObject } from "../model.ts";
import { isRole, keyOf, refOf, roleRefOf } from "../refs.ts";
import { EVERYTHING, type ResourceRequest, ruleAllows, ruleFor } from "../rule.ts";
import { bindingsFor } from "../traversal.ts";
import { type Change, type PendingWrites, stepsOf, type WriteStep } from "./pending-writes.ts";
import type { ApplyOptions, WriteResult } from "./write.ts";

export interface WriteVerdict extends ObjectRef {
  readonly outcome: WriteResult["outcome"];
  /** `unknown`: something that could not be read may decide otherwise. */
  readonly verdict: "yes" | "no" | "unknown";
  /** What could not be read may change the outcome or add reasons, even where the verdict is certain. */
  readonly partial: boolean;
  readonly reasons: readonly string[];
  /** What the writer lacks: the verbs to write it, and the permissions that it would grant. */
  readonly missing: readonly PolicyRule[];
  /** The least that would let the writer pass, at the object's scope. */
  readonly needs: readonly PolicyRule[];
  /** For a role: those of its rules that the writer does hold. */
  readonly trimmed?: readonly PolicyRule[];
}

type Refusal = { readonly reason: string } & Partial<Pick<WriteVerdict, "missing" | "needs" | "trimmed">>;

export function requestOn(
  { kind, name, namespace }: ObjectRef,
  verb: string,
  named = verb !== "create",
): ResourceRequest {
  return { verb, group: RBAC_GROUP, resource: `${kind.toLowerCase()}s`, name: named ? name : undefined, namespace };
}

function verbsFor({ given }: WriteStep, { outcome }: WriteResult, { method }: ApplyOptions): string[] {
  if (!given) return ["delete"];
  if (method === "create") return ["create"];
  if (outcome === "unchanged") return ["get"];
  if (outcome === "recreated") return ["get", "delete", "create"];
  return ["get", outcome === "created" ? "create" : method === "apply" ? "patch" : "update"];
}

function escalation(
  writes: PendingWrites,
  held: readonly PolicyRule[],
  beside: readonly PolicyRule[],
  object: RbacObject,
  creating: boolean,
): Refusal | undefined {
  const permit = isRole(object) ? requestOn(object, "escalate", !creating) : requestOn(roleRefOf(object), "bind");
  if ([...held, ...beside].some((rule) => ruleAllows(rule, permit))) return undefined;
  const needs = [ruleFor(permit)];
  if (!isRole(object)) {
    const role = roleRefOf(object);
    if (!writes.find(role) && gapOverRoleOf(writes.policy, object))
      return { reason: `${formatRef(role)} could not be read, so it is unknown whether the writer holds its rules.` };
    if (!writes.find(role))
      return {
        reason: `${formatRef(role)} does not exist by then, so its rules cannot be checked.`,
        missing: needs,
        needs,
      };
    const missing = compact(uncovered(writes.rulesOf(role), held));
    return missing.length > 0
      ? {
          reason: `The binding would give permissions of ${formatRef(role)} that the writer does not hold.`,
          missing,
          needs,
        }
      : undefined;
  }
  const old = writes.find(object);
  if ((object.selectors ?? (old && isRole(old) && old.selectors)) && uncovered(EVERYTHING, held).length > 0) {
    return { reason: "A role with an aggregationRule takes escalate, or every permission.", missing: needs, needs };
  }
  const lacking = object.rules.map((rule) => uncovered([rule], held));
  if (lacking.every(({ length }) => length === 0)) return undefined;
  const missing = compact(lacking.flat());
  const trimmed = object.rules.flatMap((rule, index) => uncovered([rule], lacking[index] ?? []));
  return { reason: "The role has permissions that the writer does not hold.", missing, needs: missing, trimmed };
}

function lacksNamespace(
  { policy }: PendingWrites,
  { snapshot, method }: Change,
  namespace: string | undefined,
): boolean {
  const { fromCluster, namespaces } = policy.snapshot;
  if (
    namespace === undefined ||
    method === "reconcile" ||
    !fromCluster ||
    namespaces.length === 0 ||
    gapOver(policy, "namespaces")
  )
    return false;
  return ![namespaces, snapshot.namespaces].some((list) => list.some(({ name }) => name === namespace));
}

/**
 * Why the request is refused whoever sends it, by the key of its object. kubectl apply and create ask for strict field
 * validation, though apply drops a null first. kubectl auth reconcile drops unknown fields itself.
 */
const malformedIn = memoize(({ snapshot, method }: Change) =>
  groupBy(
    snapshot.problems.filter(
      ({ code, severity }) =>
        code === "removed-api-version" ||
        (code === "unknown-field" && (method === "create" || (method === "apply" && severity === "error"))),
    ),
    ({ object }) => object && keyOf(object),
  ),
);

function isUncertain(
  { policy }: PendingWrites,
  identity: Identity,
  { ref, given }: WriteStep,
  refused: boolean,
): boolean {
  if (refused && bindingsFor(policy, identity, ref.namespace).some(({ binding, role }) => binding.authorizer && !role))
    return true;
  if (policy.snapshot.gaps.length === 0) return false;
  const roleUnread = given && !isRole(given) && !policy.roleOf(given) && gapOverRoleOf(policy, given);
  const ownUnread = gapsOverAccess(policy, identity, ref.namespace).length > 0;
  return (
    Boolean(gapOver(policy, requestOn(ref, "get").resource, ref.namespace)) ||
    (refused && (ownUnread || Boolean(roleUnread)))
  );
}

/**
 * The verdict on each step in turn. What is accepted counts for later steps; with `regardless` everything does, which
 * tells what the writer needs to get through the whole change.
 */
export function* writeVerdicts(
  writes: PendingWrites,
  identity: Identity,
  change: Change,
  regardless = false,
): Generator<WriteVerdict> {
  const granted = new Map<string | undefined, PolicyRule[]>();
  const heldIn = (namespace: string | undefined): readonly PolicyRule[] =>
    isSuperuser(identity)
      ? EVERYTHING
      : [...writes.heldBy(identity, namespace), ...(granted.get(undefined) ?? []), ...(granted.get(namespace) ?? [])];
  for (const step of stepsOf(change)) {
    const { ref } = step;
    const planned = writes.plan(step, change);
    const { outcome, result, reason } = planned;
    const [held, beside] = [heldIn(ref.namespace), writes.allowedBeside(identity, ref.namespace)];
    const refusedVerbs = verbsFor(step, planned, change)
      .map((verb) => requestOn(ref, verb))
      .filter((request) => ![...held, ...beside].some((rule) => ruleAllows(rule, request)));
    const refusals: Refusal[] = refusedVerbs.map((request) => {
      const needs = [ruleFor(request)];
      return { reason: `The writer may not ${request.verb} ${request.resource}.`, missing: needs, needs };
    });
    const malformed = (step.given && malformedIn(change).get(keyOf(ref))) ?? [];
    refusals.push(...malformed.map(({ message }) => ({ reason: message })));
    if (outcome === "refused") refusals.push({ reason: reason ?? "" });
    else if (outcome === "created" && lacksNamespace(writes, change, ref.namespace))
      refusals.push({ reason: "The object's namespace does not exist." });
    else if (result && outcome !== "unchanged") {
      // Reconcile deletes a binding before it creates the new one, and so takes away what the old one gave.
      const deletes =
        outcome === "recreated" && malformed.length === 0 && !refusedVerbs.some(({ verb }) => verb !== "create");
      if (deletes) writes.commit(step, { outcome: "deleted", result: undefined });
      const now = deletes ? heldIn(ref.namespace) : held;
      const create = requestOn(ref, "create");
      if (deletes && refusedVerbs.length === 0 && ![...now, ...beside].some((rule) => ruleAllows(rule, create))) {
        refusals.push({
          reason: "Deleting the old binding takes away the writer's right to create it.",
          missing: [ruleFor(create)],
          needs: [ruleFor(create)],
        });
      }
      const refusal = escalation(writes, now, beside, result, outcome !== "updated");
      if (refusal) refusals.push(refusal);
    }
    // The first verb is needed whether the object exists or not.
    const isBarred =
      refusedVerbs[0]?.verb === verbsFor(step, planned, change)[0] &&
      gapsOverAccess(writes.policy, identity, ref.namespace).length === 0 &&
      bindingsFor(writes.policy, identity, ref.namespace).every(({ binding, role }) => role ?? !binding.authorizer);
    const partial = isUncertain(writes, identity, step, refusals.length > 0);
    if (refusals.length === 0 || regardless) writes.commit(step, planned);
    const needs = refusals.flatMap((each) => each.needs ?? []);
    if (regardless) for (const rule of needs) append(granted, ref.namespace, rule);
    yield {
      ...refOf(ref),
      outcome: malformed.length > 0 ? "refused" : outcome,
      verdict: partial && !isBarred && malformed.length === 0 ? "unknown" : refusals.length === 0 ? "yes" : "no",
      partial,
      reasons: refusals.map((each) => each.reason),
      missing: refusals.flatMap(({ missing = [] }) => missing),
      needs,
      trimmed: refusals.find(({ trimmed }) => trimmed)?.trimmed,
    };
  }
}
