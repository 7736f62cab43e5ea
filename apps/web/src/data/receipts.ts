/** A server with viewers gives each answer receipts for the rights behind it. A tab keeps them as long as the data. */
import { getOrCreate } from "@rolegraph/rbac";

/** By whoever holds the data: the page with its caches and workers, or one screen that keeps nothing when it is left. */
const receipts = new Map<object | undefined, Set<string>>();

let keep = (header: string): void => keepReceipts(header);

export function keepReceipts(header: string, holder?: object): void {
  for (const receipt of header.split(",")) getOrCreate(receipts, holder, () => new Set()).add(receipt);
}

/** A worker passes its receipts on to the page. */
export function passReceiptsTo(receiver: (header: string) => void): void {
  keep = receiver;
}

export function noteReceipts({ headers }: Response): void {
  const header = headers.get("rolegraph-receipts");
  if (header !== null) keep(header);
}

export function heldReceipts(): string[] {
  return [...new Set([...receipts.values()].flatMap((each) => [...each]))];
}

/** Without a holder, all of them. */
export function dropReceipts(holder?: object): void {
  if (holder) receipts.delete(holder);
  else receipts.clear();
}
