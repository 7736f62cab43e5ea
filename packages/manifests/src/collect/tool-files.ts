/** Documents without a kind that tell a tool what to deploy. */
import { dig, textAt } from "../text/document.ts";
import { type Cause, chartName, listOf } from "./granting-kinds.ts";
import type { Json } from "./value-location.ts";

export function causeOfToolFile(document: Json, file: string): Cause | undefined {
  const charts = listOf(document.releases).flatMap((release) => textAt(release, "chart") ?? []);
  if (charts.length > 0 || document.helmfiles || /(?:^|[/\\:])helmfile(?:\.ya?ml|\.d[/\\].*)$/.test(file)) {
    // One name would close the gap for all its charts.
    const names = new Set(charts).size === 1 ? charts.slice(0, 1).map(chartName) : [];
    return { type: "unexpanded", does: "makes helmfile install charts that are not rendered", names };
  }
  if (/(?:^|[/\\:])fleet\.ya?ml$/.test(file))
    return { type: "unexpanded", does: "is a Fleet bundle that is not expanded" };
  if (
    /(?:^|[/\\:])(?:devspace|garden|\w+\.garden|helmwave|\.kluctl|zarf)\.ya?ml$/.test(file) ||
    dig(document, "helmRepos")
  )
    return { type: "unexpanded", does: "tells a tool what to deploy" };
  return undefined;
}
