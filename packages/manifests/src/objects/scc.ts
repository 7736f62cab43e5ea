/** An SCC admits the users and groups of its own lists, in every namespace, as if they were allowed to use it. */
import { type Subject, subjectOfUser } from "@rolegraph/rbac";
import type { ObjectReader } from "./object-reader.ts";

export const readSecurityContextConstraints: ObjectReader = (object, { source }) => {
  const scc = object.child("metadata").string("name");
  const subjects = [
    ...(object.strings("users") ?? []).map(subjectOfUser),
    ...(object.strings("groups") ?? []).map((name): Subject => ({ kind: "Group", name })),
  ];
  if (subjects.length === 0) return [];
  const common = { authorizer: "openshift", derivedFrom: `SecurityContextConstraints ${scc}`, source } as const;
  const roleRef = { kind: "ClusterRole", name: `SCC ${scc}`, authorizer: common.authorizer } as const;
  const rule = {
    apiGroups: ["security.openshift.io"],
    resources: ["securitycontextconstraints"],
    resourceNames: [scc],
    verbs: ["use"],
  };
  return [
    { rbac: { ...roleRef, ...common, rules: [rule] } },
    { rbac: { kind: "ClusterRoleBinding", name: `the users and groups of SCC ${scc}`, ...common, roleRef, subjects } },
  ];
};
