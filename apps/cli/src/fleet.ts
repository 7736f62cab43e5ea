/** The contexts of a fleet, each with the options that make it the source. */
import { statSync } from "node:fs";
import path from "node:path";
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { filesAt, holdsSnapshots } from "@rolegraph/inputs";
import { UserError } from "@rolegraph/rbac";
import type { Source } from "@rolegraph/sources";
import type { SideOptions } from "./diff-sources.ts";
import type { CommonOptions, SourceOptions } from "./options.ts";
import type { Run } from "./run.ts";
import { inputOf, sidesOf } from "./source.ts";

type Members = Map<string, SourceOptions>;

/** These are one document about one cluster. */
const UNJOINABLE = ["html", "yaml", "dot", "mermaid"];

export function isFleet({ allContexts, contexts }: SourceOptions): boolean {
  return allContexts === true || contexts !== undefined;
}

function flagOfOneSource(options: SourceOptions, oneSource: readonly string[]): string | undefined {
  return oneSource.find((name) => name in options)?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Whether the answer can be given for each context, and joined. */
export function isJoinable(options: CommonOptions<string>, oneSource: readonly string[] = []): boolean {
  return (
    flagOfOneSource(options, oneSource) === undefined &&
    !UNJOINABLE.includes(options.output) &&
    !options.auditLog?.includes("-")
  );
}

export function refuseUnfit(options: CommonOptions<string>, oneSource: readonly string[] = []): void {
  const flag = flagOfOneSource(options, oneSource);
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

/** The clusters of the repository that -f names. None if it has one, or if the contexts are a kubeconfig's or snapshots. */
export async function clustersOf(run: Run, options: SourceOptions, source?: () => Source): Promise<readonly string[]> {
  const { filename, base, at, defaults, defaultNamespace: namespace = "default" } = options;
  if (!filename || base === "cluster" || at !== undefined || (isFleet(options) && holdsSnapshots(filename))) return [];
  const target = {
    namespace,
    kubernetesVersion: base !== undefined || defaults === false ? undefined : (defaults ?? CURRENT_DEFAULTS),
  };
  const sides = source ? sidesOf(source()) : [inputOf(filename, options)];
  // A file by itself is of one cluster, unless it sends things to others.
  if (
    !options.render &&
    sides.every(({ paths }) => paths.every((each) => !statSync(each, { throwIfNoEntry: false })?.isDirectory()))
  )
    return [];
  return run.repositories.contextsOf(sides, target).finally(() => run.showProgress(""));
}

/** `clusters` are those of a repository. */
export async function fleetOf(
  options: SideOptions,
  madeOf?: string,
  clusters: readonly string[] = [],
): Promise<Members> {
  const { filename, base, dataDir, at, contexts, since, pending } = options;
  if (options.demo ?? options.context)
    throw new UserError("A fleet is many contexts, and --context or --demo names one source.", "Drop one of the two.");
  const named = (names: readonly string[]): Members => new Map(names.map((context) => [context, { context }]));
  let members: Members;
  if (clusters.length > 0) members = named(clusters);
  else if (at !== undefined || madeOf === "recorded")
    members = named(await (await import("./history-source.ts")).contextsInHistory(dataDir));
  else if (since !== undefined || pending)
    throw new UserError(
      `--${pending ? "pending" : "since"} is about one source, not a fleet.`,
      "Run it for one --context at a time.",
    );
  else if (filename && base !== "cluster" && madeOf !== "kubeconfig") members = snapshotsAt(filename);
  else
    members = named(
      (await import("@rolegraph/cluster")).loadKubeconfig(options.kubeconfig).contexts.map(({ name }) => name),
    );
  const picked = new Set((await import("@rolegraph/runtime/fleet")).contextsMatching([...members.keys()], contexts));
  return new Map([...members].filter(([name]) => picked.has(name)));
}
