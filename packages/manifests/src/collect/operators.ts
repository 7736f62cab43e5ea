/** Spreads operators' `permissions` over the namespaces that their OperatorGroups target, as OLM does. */
import { formatRef, isRole, type Problem, type RbacObject } from "@rolegraph/rbac";
import type { OlmPart } from "../objects/snapshot-part.ts";

const READ_NAMESPACES = { apiGroups: [""], resources: ["namespaces"], verbs: ["get", "list", "watch"] };

function clusterWide(object: RbacObject): RbacObject {
  const [name, namespace] = [`${object.name}-${object.namespace ?? ""}`, undefined];
  return isRole(object)
    ? { ...object, kind: "ClusterRole", name, namespace, rules: [...object.rules, READ_NAMESPACES] }
    : { ...object, kind: "ClusterRoleBinding", name, namespace, roleRef: { kind: "ClusterRole", name } };
}

export function installOperators(parts: readonly OlmPart[]): { objects: RbacObject[]; problems: Problem[] } {
  const groups = new Map(
    parts.flatMap((part) =>
      "operatorGroup" in part ? [[part.operatorGroup.namespace, part.operatorGroup.targets]] : [],
    ),
  );
  const problems: Problem[] = [];
  const objects = parts.flatMap((part) => {
    if (!("operator" in part) || part.operator.permissions.length === 0) return [];
    const { namespace: home, permissions, source, targets: own } = part.operator;
    const chosen = groups.get(home);
    const targets = chosen === "selected" ? (own ?? chosen) : (chosen ?? own);
    if (targets === "all") return permissions.map(clusterWide);
    if (typeof targets === "object")
      return targets
        .filter((each) => each !== home)
        .flatMap((namespace) => permissions.map((object) => ({ ...object, namespace })));
    const [severity, message] = targets
      ? ([
          "error",
          "Its OperatorGroup picks namespaces by label, so where else its permissions count is unknown. List them under targetNamespaces.",
        ] as const)
      : ([
          "note",
          `No OperatorGroup is given, so its permissions count in ${home} alone. Under one for all namespaces they are cluster-wide.`,
        ] as const);
    problems.push({ code: "operator-group", severity, message: `${formatRef(part.operator)}: ${message}`, source });
    return [];
  });
  return { objects, problems };
}
