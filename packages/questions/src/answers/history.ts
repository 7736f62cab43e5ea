import { ABOUT_HISTORY, changesIn } from "../history-changes.ts";
import { type HistoryItem, historySchemas } from "../history-schemas.ts";
import { paging } from "../params/common.ts";
import { question } from "../question.ts";

export const history = question({
  summary:
    "Who gained and lost what and when, by a recorded history, the earliest first. `namespace` takes patterns. An audit log names the user behind each change.",
  ...ABOUT_HISTORY,
  refinements: paging,
  answer(t) {
    const { coverage, item } = historySchemas(t);
    return t.object({ ...coverage.shape, ...t.page(item) });
  },
  handler(_state, { offset = 0, limit = Infinity, ...params }, _comparison, inputs) {
    const changes = changesIn(inputs, params);
    // A long history has more items than memory holds, so only those of the page are kept.
    const items: HistoryItem[] = [];
    let total = 0;
    for (const item of changes.items()) if (total++ >= offset && items.length < limit) items.push(item);
    return { ...changes.coverage(), items, total, offset, unread: changes.unread };
  },
});
