import type { Context } from "@rolegraph/cluster";
import { formatMebibytes, readManifests, type SnapshotFile } from "@rolegraph/manifests";
import { formatUnbound, subjectsNamed, unboundAmong } from "@rolegraph/questions";
import { formatRef, joinWords, keyOf, Policy, type Subject, UserError, userNameOf } from "@rolegraph/rbac";
import { buildState, type Comparison, defaultsBase, notesOnMembers, type State } from "@rolegraph/sources";
import { compareWithProposal } from "./change.ts";
import { contextRun } from "./fleet/run.ts";
import { manifestsAt, readingOf } from "./manifests.ts";
import { membersOfOptions } from "./members.ts";
import type { CommonOptions, IdentityOptions, SourceOptions } from "./options.ts";
import { reportNotes, reportProblems } from "./output/problems.ts";
import { showProgress, warn } from "./output/terminal.ts";

export interface Loaded {
  /** Under a proposed change, the State after it. */
  readonly state: State;
  readonly comparison?: Comparison;
  /** The namespace that is meant when none is given. */
  readonly namespace: string;
  /** Set if the state is, or lies over, a live cluster. */
  readonly context?: Context;
}

/** `rbac` spares a cluster the lists that no decision depends on. */
export type Extent = "rbac" | "all";

interface Base {
  readonly base?: SnapshotFile;
  readonly context?: Context;
}

async function fromCluster(options: SourceOptions & { readonly namespace?: string }, extent: Extent): Promise<Base> {
  if (options.at !== undefined) return { base: await (await import("./past.ts")).recordedFile(options, options.at) };
  const { loadKubeconfig, loadSnapshot, selectContext } = await import("@rolegraph/cluster");
  const context = selectContext(loadKubeconfig(options.kubeconfig), options.context, options.hintWithoutCluster);
  const snapshot = await loadSnapshot(context, extent, {
    namespaces: options.namespaces,
    withNamespaces: options.namespace !== undefined,
    timeoutSeconds: options.timeout,
    onProgress: ({ bytes, waitingFor }) =>
      showProgress(
        `Read ${formatMebibytes(bytes)} from ${context.name}. Waiting for ${joinWords(waitingFor, 2) || "discovery"}`,
      ),
  }).finally(() => showProgress(""));
  if (contextRun.getStore()) (await import("@rolegraph/runtime/fleet")).requireSomeRbac(snapshot);
  return { base: { name: context.name, takenAt: new Date().toISOString(), snapshot }, context };
}

async function baseOf(options: SourceOptions, extent: Extent): Promise<Base> {
  const namesCluster = (options.context ?? options.kubeconfig ?? options.base ?? options.at) !== undefined;
  if (options.defaults && !options.filename && !namesCluster) {
    reportNotes([
      `No manifests are given, so this is about the default roles of Kubernetes ${options.defaults} alone.`,
    ]);
    return { base: defaultsBase(options.defaults) };
  }
  if (options.defaults && (!options.filename || options.base !== undefined))
    throw new UserError(
      "--defaults names the version under manifests, and a cluster or a snapshot has its own roles.",
      "Give manifests with -f and no --base, or drop --defaults.",
    );
  if (!options.filename || options.base === "cluster") return fromCluster(options, extent);
  if (options.context !== undefined)
    throw new UserError(
      "Both manifests and a context are given.",
      "Add --base cluster to lay the manifests over that cluster, or drop one.",
    );
  if (options.base === undefined) return options.defaults === false ? {} : { base: defaultsBase(options.defaults) };
  const { base } = await manifestsAt([options.base], { namespace: "default" });
  if (base) return { base };
  throw new UserError(`${options.base} is not a snapshot.`, "Make one with: rolegraph snapshot > FILE");
}

async function sourceOf(
  options: SourceOptions,
  extent: Extent,
): Promise<Parameters<typeof buildState>[0] & Omit<Loaded, "state">> {
  if (options.at !== undefined && (options.demo ?? (options.filename && options.base !== "cluster")))
    throw new UserError(
      "--at names a recorded state, and -f or --demo another source.",
      "Drop one, or add --base cluster to lay the manifests over the recorded state.",
    );
  if (options.demo) {
    const manifests = readManifests((await import("@rolegraph/demo")).demoFiles());
    return { name: "demo", base: defaultsBase(options.defaults || undefined), manifests, namespace: "default" };
  }
  const { base, context } = await baseOf(options, extent);
  const namespace = (options.filename && options.defaultNamespace) ?? context?.namespace ?? "default";
  const manifests = options.filename && (await manifestsAt(options.filename, readingOf(options, namespace)));
  if (options.isSnapshot && !manifests?.base)
    throw new UserError(
      `${options.filename?.join() ?? ""} is not a snapshot.`,
      "Under -f a fleet is a folder of snapshots. To lay manifests over each cluster, add --base cluster.",
    );
  if (options.defaults && manifests?.base && manifests.base.defaults !== options.defaults)
    throw new UserError(
      "A snapshot is among the files, and it brings its own base.",
      "Drop --defaults, or give manifests alone.",
    );
  return { base, context, namespace, manifests };
}

/** What the options name, without a word about its problems. */
export async function loadQuietly(options: SourceOptions, extent: Extent): Promise<Loaded> {
  if (options.dataDir !== undefined && options.at === undefined)
    throw new UserError("--data-dir holds the past, and no time is named.", "Add --at TIME, or drop --data-dir.");
  refuseSecondStdin(
    options.members,
    options.members?.includes("-") ? [...(options.filename ?? []), ...(options.change ?? [])] : [],
  );
  const members = await membersOfOptions(options);
  const { namespace, context, ...source } = await sourceOf(options, extent);
  const state = await buildState({ ...source, members });
  const comparison = await compareWithProposal(state, options, options.defaultNamespace ?? namespace);
  return { state: comparison?.after ?? state, comparison, namespace, context };
}

/** The namespace that a question is about. Undefined with --all-namespaces. */
export function namespaceIn({ allNamespaces, namespace }: CommonOptions<string>, loaded: Loaded): string | undefined {
  return allNamespaces ? undefined : (namespace ?? loaded.namespace);
}

/** Text on standard input can be read only once. */
export function refuseSecondStdin(...paths: readonly (readonly string[] | undefined)[]): void {
  if (paths.flat().filter((each) => each === "-").length > 1)
    throw new UserError("Standard input is named twice.", "Give one of the two as a file.");
}

function flagFor(subject: Subject): string {
  return `${subject.kind === "Group" ? "--as-group" : "--as"} ${userNameOf(subject)}`;
}

/** Manifests that are meant for `kubectl apply -n` often name their namespace only in a binding's subjects. */
function notesOnPlacement({ snapshot: { serviceAccounts, bindings } }: Policy): string[] {
  const placed = new Map(
    serviceAccounts.filter(({ unplaced }) => unplaced).map(({ name, namespace }) => [name, namespace]),
  );
  if (placed.size === 0) return [];
  const defined = new Set(serviceAccounts.map(keyOf));
  const meant = bindings
    .flatMap(({ builtIn, subjects }) => (builtIn ? [] : subjects))
    .find((each) => each.kind === "ServiceAccount" && placed.has(each.name) && !defined.has(keyOf(each)));
  return meant?.namespace === undefined
    ? []
    : [
        `Objects without a namespace went to ${placed.get(meant.name) ?? ""}, and a binding expects ${formatRef(meant)}. If they belong there, add --default-namespace ${meant.namespace}.`,
      ];
}

export async function load(options: SourceOptions & IdentityOptions, extent: Extent = "rbac"): Promise<Loaded> {
  const loaded = await loadQuietly(options, extent);
  reportProblems(loaded.state.policy.snapshot.problems);
  const refused = loaded.comparison?.outcomes?.filter(({ outcome }) => outcome === "refused") ?? [];
  warn(refused.map((each) => `warning: the change to ${formatRef(each)} is refused. ${each.reason ?? ""}`));
  const unbound = unboundAmong(loaded.state.policy, subjectsNamed({ user: options.as, group: options.asGroup }));
  reportNotes([
    ...unbound.map((each) => formatUnbound(each, flagFor)),
    ...notesOnMembers(loaded.state.policy),
    ...notesOnPlacement(loaded.state.policy),
  ]);
  return loaded;
}

/** Who is meant. On a live cluster that is, as with kubectl, the user themselves unless they name another. */
export async function subjectOf(
  { as, asGroup }: IdentityOptions,
  { context }: Loaded,
): Promise<{ user?: string; group?: string[] }> {
  if (as !== undefined || asGroup) return { user: as, group: asGroup };
  if (!context) throw new UserError("No subject is named.", "Pass --as USER, --as-group GROUP or both.");
  const { ApiClient, whoAmI } = await import("@rolegraph/cluster");
  const { user, groups } = await whoAmI(new ApiClient(context));
  return { user, group: [...groups] };
}
