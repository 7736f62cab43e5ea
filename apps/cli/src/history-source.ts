/** The history under --data-dir. Loaded on demand. */
import { parseTime } from "@rolegraph/audit";
import { HistoryDatabase, recordedContextOf, recordedContexts, stateAt, withHistory } from "@rolegraph/history";
import type { RemoteSnapshot } from "@rolegraph/sources";
import type { SourceOptions } from "./options.ts";

export function contextsInHistory(folder: string | undefined): Promise<string[]> {
  return withHistory(folder, recordedContexts);
}

/** The kubeconfig's current context is meant, unless one is named or only one was recorded. */
export async function contextMeant(
  database: HistoryDatabase,
  { context, kubeconfig }: Pick<SourceOptions, "context" | "kubeconfig">,
): Promise<string> {
  const isSure = context !== undefined || (recordedContexts(database).length === 1 && kubeconfig === undefined);
  return recordedContextOf(
    database,
    isSure ? context : (await import("@rolegraph/cluster")).loadKubeconfig(kubeconfig).current,
  );
}

export function recordedAt(options: SourceOptions, at: string): Promise<RemoteSnapshot> {
  const time = parseTime(at, "--at");
  return withHistory(options.dataDir, async (database) =>
    stateAt(database, await contextMeant(database, options), time),
  );
}
