import {
  bindingsCounting,
  formatRef,
  keyOf,
  listedGroupsOf,
  membersOf,
  plainRulesOf,
  type Policy,
  type Subject,
  uncovered,
} from "@rolegraph/rbac";
import { editOf, isEditable, type Need, placeOf, type Remedy } from "../diagnosis.ts";

/** A member list shows that somebody signs in under this very spelling. */
function isInUse(policy: Policy, { kind, name }: Subject): boolean {
  return (kind === "Group" ? (membersOf(policy, name) ?? []) : listedGroupsOf(policy, name)).length > 0;
}

/** A binding gives all that is needed to the user, or to one of the user's groups, with other capitals. */
export function otherLetterCase({ policy, identity, namespace, rules }: Need): Remedy | undefined {
  const own: Subject[] = [
    { kind: "User", name: identity.user ?? "" },
    ...identity.groups.map((name): Subject => ({ kind: "Group", name })),
  ];
  const byLowerCase = new Map(own.map((each) => [each.kind + each.name.toLowerCase(), each]));
  for (const binding of bindingsCounting(policy, namespace)) {
    for (const named of binding.subjects) {
      const meant = byLowerCase.get(named.kind + named.name.toLowerCase());
      const role = meant && meant.name !== named.name ? policy.roleOf(binding) : undefined;
      if (!meant || !role || uncovered(rules, plainRulesOf(policy, role)).length > 0) continue;
      const message = `${formatRef(binding)} names ${formatRef(named)}, and the request came from ${formatRef(meant)}. They differ only in letter case, and to Kubernetes they are two names.`;
      const diagnosis = { cause: "letter-case", message, ...placeOf(binding), grantTo: "nobody" } as const;
      const isKept = isInUse(policy, named);
      const step = isKept
        ? `add ${meant.name} to that binding, since a member list shows ${named.name} to be in use`
        : `write ${meant.name} in that binding`;
      const fix = `If both are the same ${meant.kind.toLowerCase()}, ${step}. That gives all of ${formatRef(role)}.`;
      if (!isEditable(binding)) return { ...diagnosis, fix };
      const edit = editOf(binding, (old) => ({
        ...old,
        subjects: isKept
          ? [...old.subjects, meant]
          : old.subjects.map((each) => (keyOf(each) === keyOf(named) ? meant : each)),
      }));
      return { ...diagnosis, fix, edit };
    }
  }
  return undefined;
}
