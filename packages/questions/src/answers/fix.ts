import {
  carryOut,
  type Closed,
  closedBetween,
  describeRemaining,
  EDIT_KINDS,
  effectOf,
  gapsOfLog,
  logSummaryOf,
  notesOnUndescribed,
  outcomeOf,
  type PlanItem,
  REMAINING_TYPES,
  remainingWays,
  replay,
  type Usage,
  wordingOf,
} from "@rolegraph/audit";
import { kubectlCommandsOf, type Operation } from "@rolegraph/manifests";
import { keyOf, memoize, type Policy } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { pageOf, remembering } from "../page.ts";
import { policyParams } from "../params/checks.ts";
import { flag, optional, paging, repeated } from "../params/common.ts";
import { idOfItem, itemsWithout, planOf, type PlanParams } from "../plans.ts";
import { question } from "../question.ts";

const [SUBJECTS_NAMED, OBJECTS_NAMED, REMAINING_SHOWN, REFUSALS_SHOWN] = [10, 20, 100, 20];

const describeClosed = ({ goal: { name, outcome, severity }, subjects }: Closed) => ({
  ...{ goal: name, outcome, severity },
  ...{ count: subjects.length, subjects: subjects.slice(0, SUBJECTS_NAMED) },
});

/** Each item is proved by itself, since any may be chosen without the others. */
const proofsIn = memoize((policy: Policy) =>
  memoize((item: PlanItem) => {
    const { policy: after, operations, moved } = carryOut(policy, item.edits);
    const objects = [...new Map(operations.map(({ object }) => [keyOf(object), object])).values()];
    return {
      told: {
        ...wordingOf(policy, item.edits),
        objects: objects.slice(0, OBJECTS_NAMED),
        objectCount: objects.length,
        effect: effectOf(policy, after, moved),
      },
      refusedIn: memoize((log: Usage) => replay(policy, carryOut(policy, item.edits).policy, log)),
    };
  }),
);

const outcomesIn = memoize((plan: ReturnType<typeof planOf>) =>
  remembering((policy: Policy, skip: readonly string[]) => {
    const after = outcomeOf(
      policy,
      plan.goals,
      itemsWithout(plan, skip).flatMap(({ edits }) => edits),
    );
    return {
      ...after,
      closes: closedBetween(outcomeOf(policy, plan.goals, []), after).map(describeClosed),
      remaining: remainingWays(after.edited.policy, after.goals),
    };
  }),
);

/** The policy after the plan, without the edits of the ids in `skip`. */
export function policyAfterFixes(policy: Policy, params: PlanParams, skip: readonly string[]): Policy {
  return outcomesIn(planOf(policy, params))(policy, skip).edited.policy;
}

export const fix = question({
  summary:
    "A plan of edits that closes every way to `target`, or every violation of `policy`; by default the ways to the worst targets. Each edit comes with what it closes and who loses what. Add-ons and plain administrators keep their access, and are under `remaining`.",
  params: { target: optional, policy: z.optional(policyParams.policy), file: policyParams.file, baseline: optional },
  refinements: { skip: repeated, operations: flag, kubeContext: optional, ...paging },
  takes: ["auditLog"],
  meanings: {
    skip: "The ids of edits to leave out. They are still listed, and the rest of the answer is without them.",
    operations: "Adds what the edits do to each object and, for a cluster, the commands.",
    kubeContext: "The context to name in the commands.",
  },
  cost: "slow",
  dependsOn: { lists: AUDIT_DEPENDS_ON.lists },
  answer(t) {
    const closed = t.list(
      t.object({ goal: t.text, outcome: t.text, severity: t.severity, count: t.number, subjects: t.list(t.subject) }),
    );
    const operation = z.looseObject({
      op: t.text,
      object: t.located,
    }) as z.ZodMiniType<unknown> as z.ZodMiniType<Operation>;
    const item = t.object({
      ...{ id: t.text, kind: t.oneOf(EDIT_KINDS), title: t.text, skipped: t.flag },
      ...{ objects: t.list(t.located), objectCount: t.number },
      /** Who would have a way again without this edit. Absent on a cluster too large to search once for each edit. */
      closes: t.optional(closed),
      effect: t.effect,
      /** What the edit may stop, and Rolegraph cannot see. */
      caveats: t.texts,
      /** With an audit log: the logged requests that the edit would have refused. */
      refused: t.optional(t.object(t.page(t.object({ user: t.text, request: t.request, count: t.number })))),
    });
    const remaining = t.object({
      type: t.oneOf(REMAINING_TYPES),
      subject: t.subject,
      goal: t.text,
      message: t.text,
      reachedBy: t.optional(t.list(t.subject)),
    });
    return t.object({
      ...t.page(item),
      closes: closed,
      remaining: t.object(t.page(remaining)),
      /** How many of `remaining` are neither an add-on nor an administrator. */
      stuck: t.number,
      /** No edit can be left out. */
      minimal: t.boolean,
      operations: t.optional(t.list(operation)),
      /** For the objects of a cluster: kubectl commands to run in their order, and those that take them back. */
      ...{ commands: t.texts, undo: t.texts },
      log: t.optional(t.log),
      notes: t.texts,
    });
  },
  handler({ policy }, params, _comparison, { auditLog }) {
    const { skip = [], kubeContext } = params;
    const plan = planOf(policy, params, auditLog);
    const { edited, closes, remaining } = outcomesIn(plan)(policy, skip);
    const unread = auditLog ? gapsOfLog(auditLog) : [];
    const page = pageOf(plan.items, params, (item) => {
      const { told, refusedIn } = proofsIn(policy)(item);
      const replayed = auditLog && refusedIn(auditLog);
      unread.push(...(replayed?.unread ?? []));
      return {
        id: idOfItem(item),
        kind: item.edits[0]?.kind ?? "narrow",
        skipped: skip.includes(idOfItem(item)) || undefined,
        ...told,
        closes: item.closes?.map(describeClosed),
        refused:
          replayed &&
          pageOf(replayed.breaks, { limit: REFUSALS_SHOWN }, ({ user, request, count }) => ({ user, request, count })),
      };
    });
    const live =
      policy.snapshot.fromCluster && params.operations ? edited.operations.filter(({ object }) => !object.source) : [];
    return {
      ...page,
      closes,
      remaining: pageOf(remaining, { limit: REMAINING_SHOWN }, (each) => describeRemaining(edited.policy, each)),
      stuck: remaining.filter(({ type }) => type === "stuck").length,
      minimal: plan.isMinimal,
      operations: params.operations ? edited.operations : undefined,
      ...kubectlCommandsOf(live, kubeContext),
      log: auditLog && logSummaryOf(auditLog),
      notes: notesOnUndescribed(edited.policy),
      unread,
    };
  },
});
