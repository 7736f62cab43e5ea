/** What `import … from "rolegraph/history"` gives. packages/library/history.d.ts declares it. */
import type { History } from "@rolegraph/questions";
import { historyOf } from "./changes.ts";
import { HistoryDatabase } from "./database.ts";
import { recordedContextOf } from "./recorded-context.ts";

/** The history of one context in a folder. `context` may be left out if only one is recorded. */
export async function openHistory(folder: string, context?: string): Promise<History & { close(): void }> {
  const database = await HistoryDatabase.open(folder);
  try {
    return { ...(await historyOf(database, recordedContextOf(database, context))), close: () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}
