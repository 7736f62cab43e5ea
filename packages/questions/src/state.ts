import { dropsInput, withDefaults, type KindCount, type SnapshotFile } from "@rolegraph/manifests";
import { Policy, type Change, type Outcome } from "@rolegraph/rbac";

/** What questions are asked about. */
export interface State {
  readonly policy: Policy;
  /** The stored form, from which the same state can be made again. */
  readonly file: SnapshotFile;
  /** What the manifests held, if it came from manifests. */
  readonly input?: { readonly read: readonly KindCount[]; readonly ignored: readonly KindCount[] };
  /** The state that this one is compared with: the one under `change`, or another whole state. */
  readonly before?: State;
  readonly change?: Change;
  readonly outcomes?: readonly Outcome[];
}

/** `previous` is an earlier state of the same source, whose work is used again where it still holds. */
export function stateOf(file: SnapshotFile, input?: State["input"], previous?: State): State {
  const policy = new Policy(withDefaults(file.snapshot, file.defaults), previous?.policy);
  return { policy, file, input: input && { read: input.read, ignored: input.ignored } };
}

/** Whether something could not be read, so that answers may lack what it holds. */
export function isPartial({ policy, file, before }: State): boolean {
  return (
    file.slice !== undefined ||
    policy.snapshot.gaps.length > 0 ||
    policy.snapshot.problems.some(dropsInput) ||
    (before !== undefined && isPartial(before))
  );
}
