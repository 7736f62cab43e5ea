/** Tells whether the pages of a directory's list are all there. */
import { append, count, type SourceLocation } from "@rolegraph/rbac";
import type { DirectoryEntry } from "./providers.ts";
import { attribute, textOf } from "./providers.ts";

interface Page {
  readonly total: number;
  readonly hasNext: boolean;
  readonly source: SourceLocation;
}

export class Pages {
  private readonly byKind = new Map<DirectoryEntry["kind"], Page[]>();

  add(list: unknown, kind: DirectoryEntry["kind"], source: SourceLocation): void {
    const total = Number(attribute(list, "totalResults") ?? attribute(list, "@odata.count") ?? 0);
    const hasNext = (textOf(list, "nextCursor") ?? textOf(list, "@odata.nextLink")) !== undefined;
    append(this.byKind, kind, { total, hasNext, source });
  }

  /** `sizeOf` counts the distinct entries, so a page that is given twice counts once. */
  missing(sizeOf: (kind: DirectoryEntry["kind"]) => number): { message: string; source: SourceLocation }[] {
    return [...this.byKind].flatMap(([kind, pages]) => {
      const short = pages.find(({ total }) => total > sizeOf(kind));
      const open = pages.every(({ hasNext }) => hasNext) ? pages.at(-1) : undefined;
      const cause = short
        ? `This list has ${count(short.total, kind)}, and the files hold ${sizeOf(kind)} of them.`
        : `This list of ${kind}s goes on in a next page.`;
      const { source } = short ?? open ?? {};
      return source ? { message: `${cause} Give the other pages too.`, source } : [];
    });
  }
}
