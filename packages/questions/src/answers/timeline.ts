import { ABOUT_HISTORY, changesIn } from "../history-changes.ts";
import { historySchemas } from "../history-schemas.ts";
import { paging } from "../params/common.ts";
import { question } from "../question.ts";

export const timeline = question({
  summary:
    "As `history`, by cause and the latest first. A page ends with the record that reaches `limit`, and `earlier` is the `until` of the next page.",
  ...ABOUT_HISTORY,
  refinements: { limit: paging.limit },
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
