import { formatGap } from "@rolegraph/rbac";
import { type Table, timelineTable } from "@rolegraph/reports";
import type { AnswerOf } from "@rolegraph/questions";
import { contextUrl, type Query } from "../../data/http.ts";
import { getJson } from "../../data/request.ts";

/** Every change that the filters keep, not only the page that is shown. */
export async function wholeTable(context: string, filters: Query): Promise<Table> {
  const pages: AnswerOf<"timeline">[] = [];
  let until: string | undefined;
  do {
    pages.push(await getJson<AnswerOf<"timeline">>(contextUrl(context, "timeline", { ...filters, until })));
    until = pages.at(-1)?.earlier;
  } while (until !== undefined);
  const unread = new Map(pages.flatMap((page) => page.unread).map((gap) => [formatGap(gap), gap]));
  return timelineTable({
    items: pages.flatMap(({ items }) => items),
    gaps: pages[0]?.gaps ?? [],
    partial: pages.some(({ partial }) => partial),
    unread: [...unread.values()],
  });
}
