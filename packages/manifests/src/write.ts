import { isRole, RBAC_GROUP, type RbacObject, type Subject } from "@rolegraph/rbac";
import { dump } from "js-yaml";
import { AUTOUPDATE_ANNOTATION, IGNORE_ANNOTATION } from "./objects/metadata.ts";

/** The object as a manifest that kubectl takes. */
export function manifestOf(object: RbacObject): Record<string, unknown> {
  const { kind, name, namespace, labels } = object;
  const annotations = {
    [AUTOUPDATE_ANNOTATION]: object.protected ? "false" : undefined,
    [IGNORE_ANNOTATION]: object.ignore?.join(", "),
  };
  const annotated = Object.values(annotations).some(Boolean);
  const head = {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind,
    metadata: { name, namespace, labels, annotations: annotated ? annotations : undefined },
  };
  if (!isRole(object)) {
    const subject = (each: Subject): object =>
      each.kind === "ServiceAccount" ? each : { apiGroup: RBAC_GROUP, ...each };
    return { ...head, roleRef: { apiGroup: RBAC_GROUP, ...object.roleRef }, subjects: object.subjects.map(subject) };
  }
  if (!object.selectors) return { ...head, rules: object.rules };
  const rules = object.rules.length > 0 ? object.rules : undefined;
  return { ...head, aggregationRule: { clusterRoleSelectors: object.selectors }, rules };
}

/** Block YAML down to `flowLevel`, and one line a value below it. Text that YAML 1.1 would misread is quoted. */
export function toYaml(value: unknown, flowLevel = -1): string {
  return dump(value, { skipInvalid: true, noRefs: true, lineWidth: -1, quoteStyle: "double", flowLevel });
}

export function objectsToYaml(objects: readonly RbacObject[]): string {
  return objects
    .map((object) => {
      const { rules, ...rest } = manifestOf(object);
      return toYaml(rest) + (rules === undefined ? "" : toYaml({ rules }, 3));
    })
    .join("---\n");
}
