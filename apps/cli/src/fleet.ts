/** The contexts of a fleet, each with the options that make it the source. */
import path from "node:path";
import { filesAt } from "@rolegraph/inputs";
import { UserError } from "@rolegraph/rbac";
import type { CommonOptions, SourceOptions } from "./options.ts";

type Members = Map<string, SourceOptions>;

/** These are one document about one cluster. */
const UNJOINABLE = ["html", "yaml", "dot", "mermaid"];

export function isFleet({ allContexts, contexts }: SourceOptions): boolean {
  return allContexts === true || contexts !== undefined;
}

export function refuseUnfit(options: CommonOptions<string>, oneSource: readonly string[] = []): void {
  const flag = oneSource.find((name) => name in options)?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (flag) throw new UserError(`--${flag} is about one source, not a fleet.`, "Run it for one --context at a time.");
  if (UNJOINABLE.includes(options.output))
    throw new UserError(
      `-o ${options.output} is one document about one cluster.`,
      "Use -o json, or one --context at a time.",
    );
  if (options.auditLog?.includes("-"))
    throw new UserError("Standard input cannot be read once for each context.", "Give the audit log as a file.");
}

/** A snapshot goes by its file's name. */
function snapshotsAt(paths: readonly string[]): Members {
  const members: Members = new Map();
  for (const file of filesAt(paths)) {
    const name = path.basename(file).replace(/\.\w+$/, "");
    members.set(members.has(name) ? file : name, { filename: undefined, base: file });
  }
  return members;
}

export async function fleetOf(options: SourceOptions, madeOf?: string): Promise<Members> {
  const { filename, base, dataDir, at, contexts } = options;
  if (options.demo ?? options.context)
    throw new UserError("A fleet is many contexts, and --context or --demo names one source.", "Drop one of the two.");
  const named = (names: readonly string[]): Members => new Map(names.map((context) => [context, { context }]));
  let members: Members;
  if (at !== undefined || madeOf === "recorded")
    members = named(await (await import("./history-source.ts")).contextsInHistory(dataDir));
  else if (filename && base !== "cluster" && madeOf !== "kubeconfig") members = snapshotsAt(filename);
  else
    members = named(
      (await import("@rolegraph/cluster")).loadKubeconfig(options.kubeconfig).contexts.map(({ name }) => name),
    );
  const picked = new Set((await import("@rolegraph/runtime/fleet")).contextsMatching([...members.keys()], contexts));
  return new Map([...members].filter(([name]) => picked.has(name)));
}
