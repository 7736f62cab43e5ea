import { withCloudAccess, withoutCloudAccess } from "@rolegraph/clouds";
import { asOneApply, type Manifests } from "@rolegraph/manifests";
import {
  applyChange,
  type ApplyOptions,
  type Change,
  EMPTY_SNAPSHOT,
  keyOf,
  type ObjectRef,
  Policy,
  UserError,
  type WriteOutcome,
} from "@rolegraph/rbac";
import type { State } from "./state.ts";

/** A State before and after a proposed change, or any two whole States. */
export interface Comparison {
  readonly before: State;
  readonly after: State;
  /** Absent for two whole States. */
  readonly change?: Change;
  /** What becomes of each object of the change. */
  readonly outcomes?: readonly WriteOutcome[];
  /** For manifests from several folders: the parts that may be deployed by themselves, each compared alone. */
  readonly folders?: () => Iterable<FolderComparison>;
  /** Set in one of those. What it lacks may be in another folder. */
  readonly isFolder?: boolean;
}

export interface FolderComparison {
  /** In words, to follow "in": "deploy/prod alone". */
  readonly name: string;
  readonly comparison: Comparison;
}

export type StateOrComparison = State | Comparison;

/** A question about one State is, under a Comparison, about the State after. */
export function unwrap(about: StateOrComparison): { state: State; comparison?: Comparison } {
  return "after" in about ? { state: about.after, comparison: about } : { state: about };
}

export function changeOf(
  manifests: Manifests | undefined,
  options: ApplyOptions,
  deletions: readonly ObjectRef[],
): Change {
  const stray = deletions.find(({ kind }) => !/Role(Binding)?$/.test(kind));
  if (stray) throw new UserError(`A ${stray.kind} cannot be deleted here.`, "Name a role or a binding.");
  const { read = [], ignored = [], annotations } = manifests ?? {};
  const { objects = EMPTY_SNAPSHOT, order = [] } = manifests ? asOneApply(manifests) : {};
  const otherKinds = [...read, ...ignored]
    .map(({ kind }) => kind)
    .filter((kind) => !/^(Cluster)?Role(Binding)?$|^not Kubernetes$|^Terraform /.test(kind));
  return {
    ...options,
    snapshot: objects,
    order: order.map(keyOf),
    deletions: [...deletions, ...(manifests?.deletions ?? [])],
    otherKinds,
    annotations,
  };
}

export function compareWithChange(before: State, change: Change): Comparison {
  const { snapshot: changed, outcomes } = applyChange(before.policy, change);
  const snapshot = withoutCloudAccess(changed);
  const { name, takenAt, slice } = before.file;
  const policy = new Policy(withCloudAccess(snapshot), undefined, before.policy.defaults);
  return {
    before,
    after: { policy, file: { name, takenAt, slice, covers: slice === undefined ? undefined : [], snapshot } },
    change,
    outcomes,
  };
}
