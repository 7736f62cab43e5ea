import { changesIn } from "../history-changes.ts";
import { historySchemas } from "../history-schemas.ts";
import { NAMESPACE_PATTERNS, paging } from "../params/common.ts";
import { historyParams } from "../params/history.ts";
import { question } from "../question.ts";

export const timeline = question({
  summary:
    "As `history`, by cause and the latest first. A page ends with the record that reaches `limit`, and `earlier` is the `until` of the next page.",
  params: historyParams,
  refinements: { limit: paging.limit },
  needs: ["history"],
  takes: ["auditLog"],
  isStateless: () => true,
  meanings: { namespace: NAMESPACE_PATTERNS },
  cost: "slow",
  dependsOn: { lists: [] },
  answer(t) {
    const { coverage, event } = historySchemas(t);
    return t.object({ ...coverage.shape, items: t.list(event), earlier: t.maybeText });
  },
  handler(_state, { limit = Infinity, ...params }, _comparison, inputs) {
    const changes = changesIn(inputs, params);
    // No events and no `earlier` would read as "nothing changed".
    return { ...changes.coverage(), ...changes.latestEvents(Math.max(limit, 1)), unread: changes.unread };
  },
});
