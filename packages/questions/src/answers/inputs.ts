import { INPUT_STATES } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { pageOf } from "../page.ts";
import { filtering, oneOf } from "../params/common.ts";
import { question, RBAC_LISTS } from "../question.ts";
import { matcher } from "../text-filter.ts";

export const inputsQuestion = question({
  summary:
    "Each file and folder of the manifests, and whether it was read, not read or ignored, with the reason. Those that were not read come first. A cluster, snapshot or link has none, and only `unread` tells of its gaps.",
  params: {},
  refinements: { state: z.optional(oneOf(INPUT_STATES)), ...filtering },
  meanings: { state: "Keeps the paths in this state." },
  cost: "quick",
  dependsOn: { lists: RBAC_LISTS },
  answer: (t) =>
    t.object({
      ...t.page(t.object({ path: t.text, state: t.oneOf(INPUT_STATES), reason: t.maybeText })),
      counts: t.object({ read: t.number, unread: t.number, ignored: t.number }),
    }),
  handler({ input }, { state, q, ...page }) {
    const byState = groupBy(input?.inputs ?? [], (each) => each.state);
    const [unread = [], read = [], ignored = []] = (["unread", "read", "ignored"] as const).map((each) =>
      byState.get(each),
    );
    const matches = matcher(q);
    const shown = [...unread, ...read, ...ignored].filter(
      (each) => each.state === (state ?? each.state) && matches(each.path),
    );
    return { ...pageOf(shown, page), counts: { read: read.length, unread: unread.length, ignored: ignored.length } };
  },
});
