import { CONTROL_STATUSES, controlsOf, parseBaseline, riskStatuses, today } from "@rolegraph/audit";
import { gapsOverClouds } from "@rolegraph/clouds";
import { dropsInput } from "@rolegraph/manifests";
import { hidingGaps } from "@rolegraph/rbac";
import { applyBaselineToRisks, AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { optional } from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { question } from "../question.ts";
import { runQuestion } from "../run-question.ts";
import { unknownRoleGapsOf } from "../doubt-notes.ts";
import { risks } from "./risks.ts";

const SHOWN = 200;

export const controls = question({
  summary:
    "The RBAC controls of the CIS Kubernetes Benchmark, 5.1.1 to 5.1.13. Each is `pass`, `fail`, or `manual` where a person must judge it.",
  params: { namespace: optional, baseline: optional },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer(t) {
    const acceptance = t.object({ id: t.text, reason: t.maybeText, owner: t.maybeText, expires: t.maybeText });
    const item = t.object({
      ...{ control: t.text, title: t.text, status: t.oneOf(CONTROL_STATUSES), task: t.maybeText },
      /** Those who fail it or, if none does, those for a person to judge. */
      ...{ holders: t.list(t.subject), holderCount: t.number },
      acceptances: t.list(acceptance),
    });
    return t.object({ items: t.list(item), total: t.number });
  },
  handler(state, { namespace, baseline }) {
    const { policy } = state;
    const { wanted, fresh } = applyBaselineToRisks(state, { namespace, baseline });
    // An auditor takes a pass for a proof.
    const unread = [
      ...runQuestion(risks, state, { namespace, baseline, limit: 0 }).unread,
      ...gapsOverClouds(policy),
      ...unknownRoleGapsOf(policy),
    ];
    const isWhole = hidingGaps(unread).length === 0 && !policy.snapshot.problems.some(dropsInput);
    const statusOf = baseline === undefined ? undefined : riskStatuses(parseBaseline(baseline), today());
    const items = controlsOf(policy, wanted, fresh, isWhole, namespaceFilter(namespace)).map(
      ({ holders, accepted, ...rest }) => {
        const entries = new Set(
          accepted.map((each) => statusOf?.(each)).flatMap((each) => (each && "entry" in each ? each.entry : [])),
        );
        return {
          ...rest,
          holders: holders.slice(0, SHOWN),
          holderCount: holders.length,
          acceptances: Array.from(entries, ({ id, reason, owner, expires }) => ({ id, reason, owner, expires })),
        };
      },
    );
    return { items, total: items.length, unread };
  },
});
