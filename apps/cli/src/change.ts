import { changeOf, parseRef, stateAfter, type State } from "@rolegraph/questions";
import { closest, EMPTY_SNAPSHOT, formatRef, keyOf, qualifiedName, type ObjectRef, type Policy } from "@rolegraph/rbac";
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
  const proposal = changeOf(manifests, { method, removeExtraPermissions, removeExtraSubjects }, refs);
  for (const ref of refs) checkExists(state.policy, ref);
  return stateAfter(state, proposal);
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
      : named(
          closest(
            ref.name,
            objects.map(({ name }) => name),
          ),
        );
  throw new Failure(
    `No ${formatRef(ref)} was read, so it cannot be deleted.`,
    meant
      ? `Did you mean --delete ${meant.kind.toLowerCase()}/${qualifiedName(meant)}?`
      : "Check its kind, namespace and name.",
  );
}
