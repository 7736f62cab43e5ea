/** A namespace that was deleted and made again may have had another tenant, whose past the present one has no right to. */
import { groupBy, type Namespace } from "@rolegraph/rbac";
import type { PastRestriction } from "@rolegraph/sources";
import type { HistoryDatabase } from "./database.ts";
import { forEachSpan, type RecordInfo, type StoredSpan } from "./past.ts";

/** For each namespace that was ever deleted in the present cluster, the record that last found it gone. */
export function deletionsOfNamespaces(database: HistoryDatabase, records: readonly RecordInfo[]): Map<string, number> {
  const last = records.at(-1);
  const first = records.find(({ timeline }) => timeline === last?.timeline);
  const spans: StoredSpan[] = [];
  if (first && last) forEachSpan(database, first, last, ["namespaces"], (span) => spans.push(span));
  const holdsAt = (id: number) => (span: StoredSpan) => span.since <= id && id < (span.until ?? Infinity);
  const deletions = new Map<string, number>();
  for (const [name, own] of groupBy(spans, ({ object }) => (object as Namespace).name))
    for (const { until } of own)
      // A record without any namespace could not list them.
      if (until !== null && !own.some(holdsAt(until)) && spans.some(holdsAt(until))) deletions.set(name, until);
  return deletions;
}

/** Without the rights in namespaces that were deleted after the record. */
export function viewerAt(
  viewer: PastRestriction,
  deletions: ReadonlyMap<string, number>,
  record: number,
): PastRestriction {
  const isSame = (namespace: string | undefined): boolean => record >= (deletions.get(namespace ?? "") ?? 0);
  return {
    restriction: viewer.restriction.map((gap) => (gap.readIn ? { ...gap, readIn: gap.readIn.filter(isSame) } : gap)),
    held: viewer.held.filter(({ namespace }) => isSame(namespace)),
  };
}
