import { ADMIN, describeFold, foldPaths, notesOnUndescribed, TARGETS } from "@rolegraph/audit";
import { formatRef } from "@rolegraph/rbac";
import {
  applyBaselineToPaths,
  AUDIT_DEPENDS_ON,
  baselineCountSchemas,
  checkTarget,
  chokePointsAmong,
  pathsTo,
  targetsOf,
} from "../audit-results.ts";
import { pageOf } from "../page.ts";
import { auditParams } from "../params/audit.ts";
import { failOnParam, filtering, flag, optional } from "../params/common.ts";
import { question } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { GATE_VERDICTS, verdictOnSeverities } from "../verdict.ts";

export const escalations = question({
  summary:
    "The shortest chain from each subject to cluster-admin and to each other target. With a user or group, that subject's alone. `chokePoints=false` spares their ranking. More than 20 subjects with the same path are one result, unless `each` is set.",
  params: { ...auditParams, target: optional, chokePoints: flag, each: flag },
  refinements: { failOn: failOnParam, ...filtering },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer: (t) =>
    t.object({
      ...t.page(t.escalation),
      ...baselineCountSchemas(t),
      /** How many subjects reach each target, before `target` narrows them. */
      targets: t.list(t.object({ name: t.text, title: t.text, count: t.number })),
      /** The bindings and rules whose removal leaves the most of these subjects without a way to `target`, or else to cluster-admin. */
      chokePoints: t.list(t.chokePoint),
      /** False if there were too many candidates to remove each, so that `chokePoints` may lack one. */
      chokePointsComplete: t.boolean,
      notes: t.texts,
      verdict: t.optional(t.oneOf(GATE_VERDICTS)),
    }),
  handler(state, params) {
    const { target, q } = params;
    checkTarget(target);
    const { wanted, fresh, baselineCounts } = applyBaselineToPaths(state, params);
    const matches = matcher(q);
    const found = q === undefined ? fresh : fresh.filter(({ subject }) => matches(formatRef(subject)));
    const ranked = pathsTo(q === undefined ? wanted : found, target ?? ADMIN);
    const { items: chokePoints, isComplete } = chokePointsAmong(ranked, params.chokePoints);
    const [targets, listed] = [targetsOf(found), target === undefined ? found : pathsTo(found, target)];
    // Whoever is or can become cluster-admin reaches every target.
    const reached = targets.flatMap(({ name }) =>
      name === ADMIN || name === (target ?? name) ? (TARGETS[target ?? name]?.severity ?? []) : [],
    );
    return {
      verdict: verdictOnSeverities(reached, params.failOn, state.policy.snapshot.problems),
      ...pageOf(params.each ? listed.map((path) => [path]) : foldPaths(listed), params, (paths) =>
        describeFold(state.policy, paths),
      ),
      targets,
      chokePoints,
      chokePointsComplete: isComplete,
      notes: notesOnUndescribed(state.policy),
      ...baselineCounts,
    };
  },
});
