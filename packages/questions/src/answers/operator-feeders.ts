import { operatorFeedersOf } from "@rolegraph/audit";
import { AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { findRole } from "../lookup.ts";
import { roleParams } from "../params/common.ts";
import { question } from "../question.ts";

const HOLDERS_SHOWN = 10;

export const operatorFeeders = question({
  summary:
    "Among a role and its feeders, those that hand an operator's own access to edit or admin, and who gets it so.",
  params: roleParams,
  cost: "slow",
  dependsOn: { lists: AUDIT_DEPENDS_ON.lists },
  answer: (t) =>
    t.object({
      items: t.list(
        t.object({
          feeder: t.text,
          /** Those of edit and admin that it feeds. */
          aggregates: t.texts,
          operator: t.text,
          /** As in "… can have Flux apply anything". */
          action: t.text,
          /** The account whose access that gives, if it is known. */
          account: t.optional(t.subject),
          condition: t.maybeText,
          closedBy: t.maybeText,
          /** The first few, each with one namespace in which it is bound. */
          holders: t.list(t.object({ subject: t.subject, namespace: t.maybeText })),
          holderCount: t.number,
        }),
      ),
    }),
  handler: ({ policy }, params) => ({
    items: operatorFeedersOf(policy, findRole(policy, params)).map(({ feeder, aggregates, capability, holders }) => {
      const {
        action,
        condition,
        offer,
        to: [target],
      } = capability.step;
      return {
        feeder: feeder.name,
        aggregates,
        operator: offer?.installation.title ?? "",
        action,
        account: target?.type === "subject" ? target.subject : undefined,
        condition,
        closedBy: offer?.step.closedBy,
        holders: holders.slice(0, HOLDERS_SHOWN),
        holderCount: holders.length,
      };
    }),
  }),
});
