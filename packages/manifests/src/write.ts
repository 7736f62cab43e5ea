import { isRole, RBAC_GROUP, type RbacObject, type Subject } from "@rolegraph/rbac";
import { type Document, dump, SCALAR_STYLE, visit } from "js-yaml";
import { AUTOUPDATE_ANNOTATION, IGNORE_ANNOTATION, LAST_APPLIED_ANNOTATION } from "./objects/metadata.ts";
import type { PrivateMetadata } from "./objects/private-metadata.ts";

/** The object as a manifest that kubectl takes. */
export function manifestOf(object: RbacObject & PrivateMetadata): Record<string, unknown> {
  const { kind, name, namespace, labels, finalizers, ownerReferences } = object;
  const annotations = {
    ...object.annotations,
    [LAST_APPLIED_ANNOTATION]: undefined,
    [AUTOUPDATE_ANNOTATION]: object.protected ? "false" : object.annotations?.[AUTOUPDATE_ANNOTATION],
    [IGNORE_ANNOTATION]: object.annotations?.[IGNORE_ANNOTATION] ?? object.ignore?.join(", "),
  };
  const annotated = Object.values(annotations).some((value) => value !== undefined);
  const head = {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind,
    metadata: {
      name,
      namespace,
      labels,
      annotations: annotated ? annotations : undefined,
      finalizers,
      ownerReferences,
    },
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

/** What the reader takes for damage from a web page, and would mend in a name that really holds it, and what a terminal is not shown. */
const TYPOGRAPHY = /[\u00AB\u061C\u2000-\u200B\u200E\u200F\u2018-\u201E\u202A-\u202F\u2066-\u2069\u3000]/g;

function quoteTypography(documents: Document[]): void {
  visit(documents, (node) => {
    if (node.kind !== "scalar") return;
    // The lines of a block scalar would be open to the same mending.
    if (node.value.includes("\n") || node.value.search(TYPOGRAPHY) >= 0) node.style = SCALAR_STYLE.DOUBLE_QUOTED;
  });
}

/** Block YAML down to `flowLevel`, and one line a value below it. Text that YAML 1.1 would misread is quoted. */
export function toYaml(value: unknown, flowLevel = -1): string {
  const text = dump(value, {
    skipInvalid: true,
    noRefs: true,
    lineWidth: -1,
    quoteStyle: "double",
    flowLevel,
    transform: quoteTypography,
  });
  return text.replace(TYPOGRAPHY, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function objectsToYaml(objects: readonly Parameters<typeof manifestOf>[0][]): string {
  return objects
    .map((object) => {
      const { rules, ...rest } = manifestOf(object);
      return toYaml(rest) + (rules === undefined ? "" : toYaml({ rules }, 3));
    })
    .join("---\n");
}
