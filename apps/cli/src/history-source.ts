/** The history under --data-dir. Loaded on demand. */
import { parseTime } from "@rolegraph/audit";
import { HistoryDatabase, recordedContexts, stateAt } from "@rolegraph/history";
import { UserError } from "@rolegraph/rbac";
import type { RemoteSnapshot } from "@rolegraph/sources";
import type { SourceOptions } from "./options.ts";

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

export function contextsInHistory(folder: string | undefined): Promise<string[]> {
  return withHistory(folder, recordedContexts);
}

/** The context that is named, the only one that was recorded, or the kubeconfig's current one. */
export async function recordedContextOf(
  database: HistoryDatabase,
  { context, kubeconfig }: Pick<SourceOptions, "context" | "kubeconfig">,
): Promise<string> {
  const recorded = recordedContexts(database);
  const isSure = recorded.length === 1 && kubeconfig === undefined;
  const name =
    context ??
    (isSure
      ? recorded[0]
      : ((await import("@rolegraph/cluster")).loadKubeconfig(kubeconfig).current ??
        recorded.find(() => recorded.length === 1)));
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

export function recordedAt(options: SourceOptions, at: string): Promise<RemoteSnapshot> {
  const time = parseTime(at, "--at");
  return withHistory(options.dataDir, async (database) =>
    stateAt(database, await recordedContextOf(database, options), time),
  );
}
