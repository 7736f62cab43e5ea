import { recordDemoPast } from "@rolegraph/history";
import { UserError } from "@rolegraph/rbac";
import type { ContextProvider } from "@rolegraph/runtime";
import { unwrap } from "@rolegraph/sources";
import type { HostingOptions } from "./hosting.ts";
import type { ServerOptions } from "./server.ts";

/** Where the past is, and which contexts are recorded there: the current one, or all of a fleet. The demo brings its own past. */
export async function historyOptionsOf(
  { dataDir, history, keep: keepMs }: HostingOptions,
  sources: readonly ContextProvider[],
  isFleet: boolean,
  script: URL,
): Promise<ServerOptions["history"]> {
  const demo = dataDir === undefined ? sources.find(({ info }) => info.kind === "demo") : undefined;
  const { state, comparison } = demo ? unwrap(await demo.read()) : {};
  const folder = state ? await recordDemoPast(comparison?.before ?? state) : dataDir;
  const recorded = sources.filter(({ info }) => history && (info.current || isFleet)).map(({ info }) => info.name);
  if (history && recorded.length === 0)
    throw new UserError(
      "The kubeconfig has no current context to record.",
      "Pass --context, --contexts or --all-contexts.",
    );
  return folder === undefined ? undefined : { folder, script, recorded, keepMs };
}
