import { UserError } from "@rolegraph/rbac";
import { HistoryDatabase } from "./database.ts";
import { recordedContexts } from "./past.ts";

export async function withHistory<Result>(
  folder: string | undefined,
  work: (database: HistoryDatabase) => Result | Promise<Result>,
): Promise<Result> {
  if (folder === undefined)
    throw new UserError("The past is read from a history, and none is named.", "Add --data-dir FOLDER.");
  const database = await HistoryDatabase.open(folder);
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

/** The context that is named, or else the only one that was recorded. */
export function recordedContextOf(database: HistoryDatabase, context: string | undefined): string {
  const recorded = recordedContexts(database);
  const name = context ?? (recorded.length === 1 ? recorded[0] : undefined);
  if (name !== undefined && recorded.includes(name)) return name;
  const hint =
    recorded.length > 0
      ? `Pass --context with one of: ${recorded.join(", ")}`
      : "Record with: rolegraph record --data-dir FOLDER";
  throw new UserError(
    name === undefined ? "No context is named." : `Nothing is recorded of the context "${name}".`,
    hint,
  );
}
