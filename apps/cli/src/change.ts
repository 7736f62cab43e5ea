import { UserError } from "@rolegraph/rbac";
import { compareWithChange, type Comparison, proposedChange, type State } from "@rolegraph/sources";
import { manifestsAt, readingOf } from "./manifests.ts";
import type { SourceOptions } from "./options.ts";

/** The Comparison with the proposed change, if there is one. Objects without a namespace go to `namespace`. */
export async function compareWithProposal(
  state: State,
  options: SourceOptions,
  namespace: string,
): Promise<Comparison | undefined> {
  const { change, delete: deletions = [], method, removeExtraPermissions, removeExtraSubjects } = options;
  if ((removeExtraPermissions ?? removeExtraSubjects) && method !== "reconcile") {
    throw new UserError(
      "Only reconciling leaves extra permissions and subjects in place.",
      "Add --method reconcile, or drop the --remove-extra flags.",
    );
  }
  if (!change && deletions.length === 0) return undefined;
  const manifests = change && (await manifestsAt(change, readingOf(options, namespace)));
  const proposal = {
    deletions,
    method,
    removeExtraPermissions,
    removeExtraSubjects,
    defaultNamespace: namespace,
  };
  return compareWithChange(state, proposedChange(state, manifests, proposal));
}
