import { logSummaryOf, replay, type Usage } from "@rolegraph/audit";
import { memoize, namespaceOf } from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { optional } from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { question, requireComparison } from "../question.ts";
import { DIFF_DEPENDS_ON } from "./diff.ts";

const replayOver = memoize(({ before, after }: Comparison) =>
  memoize((log: Usage) => replay(before.policy, after.policy, log)),
);

export const replayQuestion = question({
  summary:
    "The requests of an audit log that worked and that the proposed change would refuse, the most frequent first. `namespace` takes patterns. With anything in `unread` there may be more.",
  params: { namespace: optional },
  needs: ["auditLog"],
  cost: "slow",
  dependsOn: DIFF_DEPENDS_ON,
  answer(t) {
    const broken = t.object({
      ...{ user: t.text, groups: t.texts, request: t.request, names: t.maybeTexts },
      ...{ count: t.number, through: t.list(t.route) },
    });
    return t.object({ breaks: t.list(broken), replayed: t.number, unexplained: t.number, doubts: t.texts, log: t.log });
  },
  handler(_, { namespace }, comparison, { auditLog }) {
    const { breaks, ...rest } = replayOver(requireComparison(comparison))(auditLog);
    const isPicked = namespaceFilter(namespace);
    // A cluster-wide request bears on every namespace.
    const isKept = (within: string | undefined): boolean => within === undefined || !isPicked || isPicked(within);
    return {
      breaks: breaks.filter(({ request }) => isKept(namespaceOf(request))),
      ...rest,
      log: logSummaryOf(auditLog),
    };
  },
});
