import {
  allBindingsFor,
  type Binding,
  formatCommand,
  formatRef,
  gapOverRoleOf,
  isImplicitGroup,
  keyOf,
  namespaceOf,
  plainRulesOf,
  type Policy,
  type Role,
  roleAllows,
  shortHash,
} from "@rolegraph/rbac";
import { editOf, isEditable, isSweeping, placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

const RULE = "A RoleBinding finds a Role only in its own namespace, and counts only there.";

function moveBinding(policy: Policy, binding: Binding, role: Role): Remedy {
  const { namespace = "" } = role;
  const name = policy.binding({ ...binding, namespace })
    ? `${binding.name}-${shortHash(keyOf(binding))}`
    : binding.name;
  return {
    cause: "other-namespace",
    message: `${formatRef(binding)} names a Role that is in ${namespace}, and so belongs there. ${RULE}`,
    fix: `Move the binding to ${namespace}. If kustomize or a chart sets every object's namespace, exempt this one.`,
    ...placeOf(binding),
    commands: [formatCommand("kubectl", "delete", "rolebinding", "-n", binding.namespace ?? "", "--", binding.name)],
    edit: editOf({ ...binding, name, namespace }, (moved) => moved),
    grantTo: "nobody",
  };
}

function copyRole(binding: Binding, role: Role): Remedy {
  const { namespace = "" } = binding;
  return {
    cause: "other-namespace",
    message: `${formatRef(binding)} names a Role that is not in ${namespace}. ${formatRef(role)} has that name, and allows the request. ${RULE}`,
    fix: `Define the Role in ${namespace}.`,
    ...placeOf(role),
    edit: editOf({ ...role, namespace }, (copy) => copy),
    grantTo: "nobody",
  };
}

/** One of the subject's RoleBindings and its Role are in two namespaces, of which one is that of the request. */
export function otherNamespace({ policy, identity, request }: RefusedRequest): Remedy | undefined {
  const namespace = namespaceOf(request);
  if (namespace === undefined) return undefined;
  const fits = (role: Role): boolean => roleAllows(policy, role, request) && !isSweeping(plainRulesOf(policy, role));
  for (const { binding, role, subject } of allBindingsFor(policy, identity)) {
    const { kind, name } = binding.roleRef;
    if (
      role ||
      kind !== "Role" ||
      (subject.kind === "Group" && isImplicitGroup(subject.name)) ||
      !isEditable(binding) ||
      gapOverRoleOf(policy, binding)
    )
      continue;
    if (binding.namespace !== namespace) {
      const there = policy.role(name, namespace);
      if (there && fits(there)) return moveBinding(policy, binding, there);
      continue;
    }
    const stray = policy.snapshot.roles.find(
      (each) => each.kind === kind && each.name === name && policy.bindingsTo(each).length === 0 && fits(each),
    );
    if (stray && isEditable(stray)) return copyRole(binding, stray);
  }
  return undefined;
}
