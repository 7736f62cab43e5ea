import { formatGap } from "@rolegraph/rbac";
import { type Table, timelineTable, toCsv, toMarkdown } from "@rolegraph/reports";
import type { Timeline } from "@rolegraph/sources";
import type { ReactNode } from "react";
import { ExportMenu } from "../../components/export-menu.tsx";
import { contextUrl, type Query } from "../../data/http.ts";
import { getJson } from "../../data/request.ts";

/** Every change that the filters keep, not only the page that is shown. */
async function wholeTable(context: string, filters: Query): Promise<Table> {
  const pages: Timeline[] = [];
  let until: string | undefined;
  do {
    pages.push(await getJson<Timeline>(contextUrl(context, "timeline", { ...filters, until })));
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

export function HistoryExport({ context, filters }: { context: string; filters: Query }): ReactNode {
  const formats = [
    { title: "Changes as CSV", extension: "csv", make: async () => toCsv(await wholeTable(context, filters)) },
    { title: "Changes as Markdown", extension: "md", make: async () => toMarkdown(await wholeTable(context, filters)) },
  ];
  return <ExportMenu name="history" formats={formats} />;
}
