import { compareText } from "./collections.ts";
import { type Binding, type ObjectRef, type RbacObject, type Role, type RoleKind, type Subject } from "./model.ts";

export function keyOf({ kind, namespace, name }: ObjectRef): string {
  return `${kind}/${namespace ?? ""}/${name}`;
}

/** An object's identity without its content. */
export function refOf<Kind extends string>({ kind, name, namespace }: ObjectRef<Kind>): ObjectRef<Kind> {
  return namespace === undefined ? { kind, name } : { kind, name, namespace };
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
