import {
  bindingsFor,
  formatCommand,
  formatRef,
  gapOverRoleOf,
  keyOf,
  namespaceOf,
  plainRulesOf,
  roleAllows,
  roleRefOf,
  shortHash,
} from "@rolegraph/rbac";
import { areAlike } from "../../accounts.ts";
import { editOf, isEditable, isSweeping, placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

/** One of the subject's bindings names a role that is not there, and a role of nearly that name allows the request. */
export function misnamedRole({ policy, identity, request }: RefusedRequest): Remedy | undefined {
  for (const { binding, role } of bindingsFor(policy, identity, namespaceOf(request))) {
    if (role || !isEditable(binding) || gapOverRoleOf(policy, binding)) continue;
    const wanted = binding.roleRef.name;
    const meant = policy.snapshot.roles.find(
      (each) =>
        (each.namespace ?? binding.namespace) === binding.namespace &&
        (!each.builtIn || each.selectors) &&
        areAlike(each.name, wanted) &&
        roleAllows(policy, each, request) &&
        !isSweeping(plainRulesOf(policy, each)),
    );
    if (!meant) continue;
    const name = `${binding.name}-${shortHash(keyOf(meant))}`;
    const scope = binding.namespace === undefined ? [] : ["-n", binding.namespace];
    return {
      cause: "missing-role",
      message: `${formatRef(binding)} names ${formatRef(roleRefOf(binding))}, which is not there. ${formatRef(meant)} allows the request.`,
      fix: `Make that binding's roleRef ${formatRef(meant)}. In a cluster a roleRef cannot change, so the binding below takes the old one's place.`,
      ...placeOf(binding),
      commands: [formatCommand("kubectl", "delete", binding.kind.toLowerCase(), ...scope, "--", binding.name)],
      edit: editOf({ ...binding, name }, (fresh) => ({ ...fresh, roleRef: { kind: meant.kind, name: meant.name } })),
      grantTo: "nobody",
    };
  }
  return undefined;
}
