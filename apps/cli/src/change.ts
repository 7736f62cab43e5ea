import { changeOf, parseRef, stateAfter, type State } from "@rolegraph/questions";
import { EMPTY_SNAPSHOT } from "@rolegraph/rbac";
import { Failure } from "./failure.ts";
import { manifestsAt } from "./manifests.ts";
import type { ChangeOptions } from "./options.ts";

/** The state after the proposed change, if there is one. Objects without a namespace go to `namespace`. */
export async function withProposal(state: State, options: ChangeOptions, namespace: string): Promise<State> {
  const { change, delete: deletions = [], method, removeExtraPermissions, removeExtraSubjects } = options;
  if ((removeExtraPermissions ?? removeExtraSubjects) && method !== "reconcile") {
    throw new Failure(
      "Only reconciling leaves extra permissions and subjects in place.",
      "Add --method reconcile, or drop the --remove-extra flags.",
    );
  }
  if (!change && deletions.length === 0) return state;
  const manifests = change
    ? await manifestsAt(change, namespace)
    : { objects: EMPTY_SNAPSHOT, order: [], base: undefined };
  if (manifests.base)
    throw new Failure("A snapshot is a whole state, not a change.", "Compare with it: rolegraph diff --to FILE");
  const refs = deletions.map((text) => parseRef(text, namespace));
  return stateAfter(state, changeOf(manifests, { method, removeExtraPermissions, removeExtraSubjects }, refs));
}
