import { parseRef } from "@rolegraph/questions";
import { closestName, formatRef, keyOf, type ObjectRef, type Policy, qualifiedName, UserError } from "@rolegraph/rbac";
import { changeOf, compareWithChange, type Comparison, type State } from "@rolegraph/sources";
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
  if (manifests?.base)
    throw new UserError("A snapshot is a whole state, not a change.", "Compare with it: rolegraph diff --to FILE");
  const refs = deletions.map((text) => parseRef(text, namespace));
  const proposal = changeOf(manifests, { method, removeExtraPermissions, removeExtraSubjects }, refs);
  for (const ref of refs) checkExists(state.policy, ref);
  return compareWithChange(state, proposal);
}

/** Deleting nothing changes nothing, which would read as "safe to delete". */
function checkExists({ snapshot }: Policy, ref: ObjectRef): void {
  const objects = [...snapshot.roles, ...snapshot.bindings];
  const named = (name: string | undefined): ObjectRef[] => objects.filter((each) => each.name === name);
  const namesakes = named(ref.name);
  if (namesakes.some((each) => keyOf(each) === keyOf(ref))) return;
  const [meant] =
    namesakes.length > 0
      ? [...namesakes.filter(({ kind }) => kind === ref.kind), ...namesakes]
      : named(closestName(ref.name, objects));
  throw new UserError(
    `No ${formatRef(ref)} was read, so it cannot be deleted.`,
    meant
      ? `Did you mean --delete ${meant.kind.toLowerCase()}/${qualifiedName(meant)}?`
      : "Check its kind, namespace and name.",
  );
}
