import type { Context } from "@rolegraph/cluster";
import { overBase, readManifests, type SnapshotFile } from "@rolegraph/manifests";
import { formatUnbound, stateOf, subjectsNamed, unboundAmong, type State } from "@rolegraph/questions";
import { formatRef, userNameOf, type Subject } from "@rolegraph/rbac";
import { withProposal } from "./change.ts";
import { Failure } from "./failure.ts";
import { manifestsAt } from "./manifests.ts";
import type { IdentityOptions, SourceOptions } from "./options.ts";
import { reportProblems } from "./output/problems.ts";
import { warn } from "./output/terminal.ts";

export interface Loaded {
  readonly state: State;
  /** The namespace that is meant when none is given. */
  readonly namespace: string;
  /** Set if the state is, or lies over, a live cluster. */
  readonly context?: Context;
}

/** `rbac` spares a cluster the lists that no decision depends on. */
export type Extent = "rbac" | "all";

async function fromCluster(options: SourceOptions, extent: Extent): Promise<{ file: SnapshotFile; context: Context }> {
  const { loadKubeconfig, loadSnapshot, selectContext } = await import("@rolegraph/cluster");
  const context = selectContext(loadKubeconfig(options.kubeconfig), options.context);
  const snapshot = await loadSnapshot(context, extent, { namespaces: options.namespaces });
  return { file: { name: context.name, takenAt: new Date().toISOString(), snapshot }, context };
}

async function baseOf(
  options: SourceOptions,
  extent: Extent,
): Promise<{ file: SnapshotFile | "defaults" | "none"; context?: Context }> {
  if (options.base === undefined) return { file: options.defaults ? "defaults" : "none" };
  if (options.base === "cluster") return fromCluster(options, extent);
  const { base } = await manifestsAt([options.base], "default");
  if (base) return { file: base };
  throw new Failure(`${options.base} is not a snapshot.`, "Make one with: rolegraph snapshot > FILE");
}

async function loadSource(options: SourceOptions, extent: Extent): Promise<Loaded> {
  if (options.demo) {
    const manifests = readManifests((await import("@rolegraph/demo")).demoFiles());
    return { state: stateOf({ ...overBase(manifests, "defaults"), name: "demo" }, manifests), namespace: "default" };
  }
  if (!options.filename) {
    const { file, context } = await fromCluster(options, extent);
    return { state: stateOf(file), namespace: context.namespace, context };
  }
  if (options.context !== undefined && options.base !== "cluster") {
    throw new Failure(
      "Both manifests and a context are given.",
      "Add --base cluster to lay the manifests over that cluster, or drop one.",
    );
  }
  const { file, context } = await baseOf(options, extent);
  const namespace = options.defaultNamespace ?? context?.namespace ?? "default";
  const manifests = await manifestsAt(options.filename, namespace);
  return { state: stateOf(overBase(manifests, file), manifests), namespace, context };
}

/** The state that the options name, without a word about its problems. */
export async function loadQuietly(options: SourceOptions, extent: Extent): Promise<Loaded> {
  const loaded = await loadSource(options, extent);
  return { ...loaded, state: await withProposal(loaded.state, options, options.defaultNamespace ?? loaded.namespace) };
}

function flagFor(subject: Subject): string {
  return `${subject.kind === "Group" ? "--as-group" : "--as"} ${userNameOf(subject)}`;
}

export async function load(options: SourceOptions & IdentityOptions, extent: Extent = "rbac"): Promise<Loaded> {
  const loaded = await loadQuietly(options, extent);
  reportProblems(loaded.state.policy.snapshot);
  const refused = loaded.state.outcomes?.filter(({ outcome }) => outcome === "refused") ?? [];
  warn(refused.map((each) => `warning: the change to ${formatRef(each)} is refused. ${each.reason ?? ""}`));
  const unbound = unboundAmong(loaded.state.policy, subjectsNamed({ user: options.as, group: options.asGroup }));
  warn(unbound.map((each) => `note: ${formatUnbound(each, flagFor)}`));
  return loaded;
}

/** Who is meant. On a live cluster that is, as with kubectl, the user themselves unless they name another. */
export async function subjectOf(
  { as, asGroup }: IdentityOptions,
  { context }: Loaded,
): Promise<{ user?: string; group?: string[] }> {
  if (as !== undefined || asGroup) return { user: as, group: asGroup };
  if (!context) throw new Failure("No subject is named.", "Pass --as USER, --as-group GROUP or both.");
  const { ApiClient, whoAmI } = await import("@rolegraph/cluster");
  const { user, groups } = await whoAmI(new ApiClient(context));
  return { user, group: [...groups] };
}
