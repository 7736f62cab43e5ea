/** The contexts of a fleet, each with the options that make it the source. */
import path from "node:path";
import { UserError } from "@rolegraph/rbac";
import { contextsMatching } from "@rolegraph/runtime/fleet";
import { filesAt } from "../files.ts";
import type { SourceOptions } from "../options.ts";

type Members = Map<string, Partial<SourceOptions>>;

/** A snapshot goes by its file's name. */
function snapshotsAt(paths: readonly string[]): Members {
  const members: Members = new Map();
  for (const file of filesAt(paths)) {
    const name = path.basename(file).replace(/\.\w+$/, "");
    members.set(members.has(name) ? file : name, { filename: [file], isSnapshot: true });
  }
  return members;
}

/** `command` is the command's name: the files of `drift` are never the fleet, and `history` has only the past. */
export async function fleetOf(command: string, options: SourceOptions): Promise<Members> {
  const { filename, base, dataDir, at, contexts } = options;
  if (options.demo ?? options.context)
    throw new UserError("A fleet is many contexts, and --context or --demo names one source.", "Drop one of the two.");
  const named = (names: readonly string[]): Members => new Map(names.map((context) => [context, { context }]));
  let members: Members;
  if (at !== undefined || command === "history")
    members = named(await (await import("../past.ts")).contextsInHistory(dataDir));
  else if (filename && base !== "cluster" && command !== "drift") members = snapshotsAt(filename);
  else
    members = named(
      (await import("@rolegraph/cluster")).loadKubeconfig(options.kubeconfig).contexts.map(({ name }) => name),
    );
  const picked = new Set(contextsMatching([...members.keys()], contexts));
  return new Map([...members].filter(([name]) => picked.has(name)));
}
