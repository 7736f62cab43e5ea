import { target, type Power } from "../power.ts";
import { CHANGE, permission } from "../standpoint.ts";

const CHANGE_NAMESPACES = permission(CHANGE, "", "namespaces");

export const relabelNamespaces: Power = {
  name: "relabel-namespaces",
  title: "Can switch Pod Security off",
  why: "Pod Security is set by a Namespace's labels, and a RoleBinding inside the namespace is enough to change them.",
  severity: "warning",
  moves(at) {
    const reach =
      at.confinedTo === undefined ? at.reach(CHANGE_NAMESPACES) : at.reachFor(CHANGE_NAMESPACES, at.confinedTo);
    return reach ? [{ action: "relabel a Namespace", needs: [reach], to: [target("pod-security")] }] : [];
  },
};
