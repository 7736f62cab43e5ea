import { compareText } from "./collections.ts";
import { UserError } from "./user-error.ts";
import { type Binding, type ObjectRef, type RbacObject, type Role, type RoleKind, type Subject } from "./model.ts";

export function keyOf({ kind, namespace, name }: ObjectRef): string {
  return `${kind}/${namespace ?? ""}/${name}`;
}

/** An object's identity without its content. */
export function refOf<Kind extends string>({ kind, name, namespace, authorizer }: ObjectRef<Kind>): ObjectRef<Kind> {
  const ref = namespace === undefined ? { kind, name } : { kind, name, namespace };
  return authorizer ? { ...ref, authorizer } : ref;
}

export function roleRefOf({ roleRef, namespace }: Binding): ObjectRef<RoleKind> {
  return roleRef.kind === "Role" ? { kind: "Role", name: roleRef.name, namespace } : roleRef;
}

export function isRole(object: RbacObject): object is Role {
  return object.kind === "Role" || object.kind === "ClusterRole";
}

export function compareRefs(a: ObjectRef, b: ObjectRef): number {
  return (
    compareText(a.kind, b.kind) || compareText(a.namespace ?? "", b.namespace ?? "") || compareText(a.name, b.name)
  );
}

export function isSubject(ref: ObjectRef): ref is Subject {
  return ref.kind === "User" || ref.kind === "Group" || ref.kind === "ServiceAccount";
}

const KINDS = ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "User", "Group", "ServiceAccount"];

/** Reads `KIND/NAME` or `KIND/NAMESPACE/NAME`, with the kind in any case, singular or plural. */
export function parseRef(text: string, defaultNamespace = "default"): ObjectRef {
  const [word = "", ...rest] = text.trim().split("/");
  const typed = word.toLowerCase().replace(/\..*/, "").replace(/^sa$/, "serviceaccount");
  const kind = KINDS.find((each) => [each.toLowerCase(), `${each.toLowerCase()}s`].includes(typed));
  if (kind === undefined || !rest.at(-1)) {
    throw new UserError(
      `"${text}" names no role, binding or subject.`,
      "Write KIND/NAME or KIND/NAMESPACE/NAME, such as clusterrole/edit or role/shop/reader.",
    );
  }
  if (/^(Cluster|User|Group)/.test(kind)) return { kind, name: rest.join("/") };
  return { kind, name: rest.at(-1) ?? "", namespace: rest.length > 1 ? rest[0] : defaultNamespace };
}
