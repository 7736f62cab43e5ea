/** The signs by which an export says that it is not all of the log. They stand beside its list of records. */
import { count } from "@rolegraph/rbac";

const NEXT_PAGE = /"(?:NextToken|nextToken|nextPageToken|@odata\.nextLink)"\s*:\s*"[^"]/;
const UNFINISHED = /"status"\s*:\s*"(Running|Scheduled|Failed|Cancelled|Timeout)"/;
const MATCHED = /"recordsMatched"\s*:\s*([\d.e+]+)/i;

/** Pages of one export may follow each other, in one file or in several, so only the last can lack its next. */
export class Exports {
  private readonly faults: string[] = [];
  private openPage?: string;

  /** `beside` is the JSON of a list's wrapper without the list, which has `rows` items. */
  add(place: string, beside: string, rows: number): void {
    const [status, matched] = [UNFINISHED.exec(beside)?.[1], Number(MATCHED.exec(beside)?.[1])];
    if (status !== undefined) this.faults.push(`${place}: the query did not finish (its status is ${status})`);
    else if (matched > rows)
      this.faults.push(`${place}: the query matched ${count(matched, "record")}, and the export holds ${rows}`);
    this.openPage = NEXT_PAGE.test(beside) ? place : undefined;
  }

  get causes(): string[] {
    return [
      ...this.faults,
      ...(this.openPage === undefined ? [] : [`${this.openPage}: the export goes on in a next page`]),
    ];
  }
}
