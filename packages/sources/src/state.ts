import { policyCovering, withCloudAccess } from "@rolegraph/clouds";
import { CURRENT_DEFAULTS, loadDefaults, nearestDefaults } from "@rolegraph/defaults";
import { digestOf, hidesInput, type Manifests, type SnapshotFile } from "@rolegraph/manifests";
import {
  count,
  EMPTY_SNAPSHOT,
  type Gap,
  gapOf,
  type Identity,
  isInputGap,
  isUrlRequest,
  keyOf,
  memoize,
  namespaceOf,
  type ObjectRef,
  overlay,
  Policy,
  type Request,
  type Snapshot,
  type Verdict,
  verdictOf,
  withVariantsBound,
} from "@rolegraph/rbac";
import { gapsOverUser, withMemberLists } from "./members.ts";

/** One policy, and where it came from. Every question is about a State, or about a Comparison of two. */
export interface State {
  readonly policy: Policy;
  /** The stored form, from which the same State can be built again. */
  readonly file: SnapshotFile;
  /** What the manifests held, if the State came from manifests. */
  readonly input?: Pick<Manifests, "read" | "ignored" | "inputs"> & { readonly hasSnapshot: boolean };
}

/** What a State is made of: a base, member lists over it, and manifests over both. */
export interface Layers {
  /** A cluster's snapshot, a stored one, or `defaultsBase()`. A snapshot among the manifests takes its place. */
  readonly base?: SnapshotFile;
  readonly manifests?: Manifests;
  /** What `readMembers` gives. */
  readonly members?: Snapshot;
  readonly name?: string;
  /** The Kubernetes version of a base that names none. */
  readonly defaultsVersion?: string;
}

/** The default roles and bindings of a Kubernetes version, as a base for manifests. */
export function defaultsBase(version = CURRENT_DEFAULTS): SnapshotFile {
  return { defaults: version, snapshot: EMPTY_SNAPSHOT };
}

function withoutObjects(snapshot: Snapshot, deletions: readonly ObjectRef[]): Snapshot {
  if (deletions.length === 0) return snapshot;
  const gone = new Set(deletions.map(keyOf));
  const stays = (object: ObjectRef): boolean => !gone.has(keyOf(object));
  return { ...snapshot, roles: snapshot.roles.filter(stays), bindings: snapshot.bindings.filter(stays) };
}

function snapshotFileOf({ base = { snapshot: EMPTY_SNAPSHOT }, manifests, members, name }: Layers): SnapshotFile {
  const under = withMemberLists(manifests?.base ?? base, members, manifests?.objects.bindings);
  return {
    ...under,
    // What is laid over a slice may reach beyond what the slice holds.
    ...(under.slice !== undefined && manifests?.read.length && { covers: [] }),
    name: name ?? under.name,
    snapshot: manifests
      ? overlay(withoutObjects(under.snapshot, manifests.deletions), manifests.objects)
      : under.snapshot,
  };
}

/**
 * The file's objects over the default roles, if the file names them. Otherwise the objects still get the API catalogue,
 * unless they bring a cluster's own: the catalogue tells which resources are cluster-scoped.
 */
export function layOverDefaults({ snapshot, defaults: version }: SnapshotFile, defaults: Snapshot): Snapshot {
  if (version !== undefined) return withCloudAccess(overlay(defaults, snapshot));
  return withCloudAccess(
    snapshot.fromCluster ? snapshot : overlay({ ...EMPTY_SNAPSHOT, resources: defaults.resources }, snapshot),
  );
}

/** The Kubernetes version whose defaults the layers need. */
export function versionUnder({ base, manifests, defaultsVersion }: Layers): string {
  const file = manifests?.base ?? base;
  return file?.defaults ?? defaultsVersion ?? nearestDefaults(file?.snapshot.kubernetesVersion);
}

export function stateOver(defaults: Snapshot, layers: Layers): State {
  const [file, { manifests }] = [snapshotFileOf(layers), layers];
  return {
    policy: new Policy(withVariantsBound(layOverDefaults(file, defaults)), undefined, defaults),
    file,
    input: manifests && {
      read: manifests.read,
      ignored: manifests.ignored,
      inputs: manifests.inputs,
      hasSnapshot: manifests.base !== undefined,
    },
  };
}

export async function buildState(layers: Layers): Promise<State> {
  return stateOver(await loadDefaults(versionUnder(layers)), layers);
}

/** A later State of the same source. The indexes of `previous` are used again where they still hold. */
export function nextState({ policy }: State, file: SnapshotFile): State {
  return { policy: new Policy(withVariantsBound(layOverDefaults(file, policy.defaults)), policy), file };
}

/** What the input itself hides: text that could not be read, or all that lies outside a slice that names no coverage. */
export const inputGaps = memoize(({ policy, file }: State): readonly Gap[] => [
  ...policy.snapshot.gaps.filter(isInputGap),
  ...gapsOfText(policy.snapshot),
  ...(file.covers?.length ? [] : sliceGaps(file)),
]);

/** For the problems that no gap stands for: those of member lists, of several files together, and of snapshots of release 0.1.0. */
export function gapsOfText({ problems, gaps }: Snapshot): Gap[] {
  const told = new Set(gaps.flatMap(({ type, source }) => (type === "unreadable" ? source?.file : [])));
  const hiding = problems.filter(
    (each) => hidesInput(each) && !(each.source ? told.has(each.source.file) : told.size > 0),
  );
  const isUnbuilt = hiding.every(({ code }) => code === "kustomize");
  const reason = isUnbuilt ? "kustomize has yet to build it" : `the text has ${count(hiding.length, "error")}`;
  return hiding.length > 0
    ? [gapOf("unreadable", reason, { digest: digestOf(hiding.map(({ message }) => message).join()) })]
    : [];
}

/** All that lies outside the file, if the file is a slice. */
export function sliceGaps({ slice }: SnapshotFile): Gap[] {
  return slice === undefined ? [] : [gapOf("slice", `this is a slice, cut for ${slice}`)];
}

/** The engine's verdict, except that a refusal is unknown while part of the input, or of the user's access, is. */
export function verdictIn(state: State, identity: Identity, request: Request): Verdict {
  const asked = {
    namespaces: [namespaceOf(request) ?? []].flat(),
    groups: isUrlRequest(request) ? [] : [request.group],
  };
  const policy = policyCovering(state.policy, asked);
  const verdict = verdictOf(policy, identity, request);
  if (verdict !== "no") return verdict;
  return inputGaps(state).length + gapsOverUser(policy, identity, namespaceOf(request)).length > 0 ? "unknown" : "no";
}
