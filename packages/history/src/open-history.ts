/** What `import … from "rolegraph/history"` gives. packages/library/history.d.ts declares it. */
import type { History } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { historyOf } from "./changes.ts";
import { HistoryDatabase } from "./database.ts";
import { recordedContexts } from "./past.ts";

/** The history of one context in a folder. `context` may be left out if only one is recorded. */
export async function openHistory(folder: string, context?: string): Promise<History & { close(): void }> {
  const database = await HistoryDatabase.open(folder);
  try {
    const recorded = recordedContexts(database);
    const name = context ?? (recorded.length === 1 ? recorded[0] : undefined);
    if (name === undefined) throw new UserError("No context is named.", `Name one of: ${recorded.join(", ")}.`);
    return { ...(await historyOf(database, name)), close: () => database.close() };
  } catch (error) {
    database.close();
    throw error;
  }
}
