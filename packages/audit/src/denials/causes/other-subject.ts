import {
  bindingsCounting,
  formatRef,
  gapOver,
  keyOf,
  namespaceOf,
  plainRulesOf,
  qualifiedName,
  roleAllows,
  type Subject,
} from "@rolegraph/rbac";
import { accountExists, areAlike, isBoundByName, workloadsOf } from "../../accounts.ts";
import { subjectMeant } from "../../subject-names.ts";
import { editOf, isEditable, isSweeping, placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

/** Why `named` seems to stand for the subject that was refused, if it does. */
function mixUpOf(
  { policy, subject, identity }: RefusedRequest,
  named: Subject,
): { meant: Subject; why: string } | undefined {
  const corrected = subjectMeant(named);
  if (
    corrected &&
    (corrected.kind === "Group" ? identity.groups.includes(corrected.name) : keyOf(corrected) === keyOf(subject))
  )
    return { meant: corrected, why: "which nobody is" };
  if (named.kind !== "ServiceAccount" || subject.kind !== "ServiceAccount") return undefined;
  if (
    accountExists(policy, named) ||
    gapOver(policy, "serviceaccounts", named.namespace) ||
    workloadsOf(policy, named).length > 0
  )
    return undefined;
  const isNeighbour =
    named.namespace === subject.namespace &&
    (areAlike(named.name, subject.name) ||
      (workloadsOf(policy, subject).length > 0 && !isBoundByName(policy, subject)));
  const why = policy.snapshot.fromCluster ? "which does not exist" : "which is not defined here";
  return named.name === subject.name || isNeighbour ? { meant: subject, why } : undefined;
}

/** A binding gives the right rule to an account that is not there, or to a name that nobody can have. */
export function otherSubject(refused: RefusedRequest): Remedy | undefined {
  const { policy, subject, request } = refused;
  for (const binding of bindingsCounting(policy, namespaceOf(request))) {
    const role = policy.roleOf(binding);
    if (!role || binding.builtIn || !roleAllows(policy, role, request)) continue;
    for (const named of binding.subjects) {
      const { meant, why } = mixUpOf(refused, named) ?? {};
      if (!meant) continue;
      const [workload] = workloadsOf(policy, subject);
      const actual = workload
        ? `${formatRef(workload)} runs as ${qualifiedName(subject)}`
        : `The request came from ${formatRef(subject)}`;
      const message = `${formatRef(binding)} gives the right rule to ${formatRef(named)}, ${why}. ${actual}.`;
      const diagnosis = { cause: "other-subject", message, ...placeOf(binding) } as const;
      if (!isEditable(binding) || isSweeping(plainRulesOf(policy, role))) return diagnosis;
      return {
        ...diagnosis,
        fix: `In that binding, name ${formatRef(meant)} instead. That gives all of ${formatRef(role)}.`,
        edit: editOf(binding, (old) => ({
          ...old,
          subjects: old.subjects.map((each) => (keyOf(each) === keyOf(named) ? meant : each)),
        })),
        grantTo: "nobody",
      };
    }
  }
  return undefined;
}
