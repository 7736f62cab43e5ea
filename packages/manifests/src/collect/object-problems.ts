/** The wording of what is wrong with one object. */
import { closest, formatRef, joinWords, RBAC_GROUP, type ObjectRef } from "@rolegraph/rbac";
import { formatPath, InvalidField, NEEDS_QUOTES, type UnknownField } from "../objects/fields.ts";
import { RBAC_KINDS } from "../objects/kinds.ts";
import type { ObjectProblem } from "./inventory.ts";
import type { ObjectType, ValueLocation } from "./value-location.ts";

export function refused({ message, path }: InvalidField, object: ObjectRef): ObjectProblem {
  return {
    code: "invalid-object",
    severity: "error",
    message: `${formatRef(object)} was left out: ${message}.`,
    object,
    field: { path, unquoted: message.endsWith(NEEDS_QUOTES) },
  };
}

export function needsParameters(names: readonly string[]): InvalidField {
  return new InvalidField(
    [],
    `it needs a value for ${joinWords(names)}. Use: oc process --local -f FILE -p NAME=VALUE -o yaml`,
  );
}

export function unknownField({ path, isNull, known }: UnknownField, object: ObjectRef): ObjectProblem {
  const meant = closest(String(path.at(-1)), known);
  const guess = meant
    ? `; did you mean ${meant}?`
    : known.includes("matchLabels")
      ? "; does it belong under matchLabels?"
      : ".";
  const effect = isNull
    ? "The field is null, which kubectl apply accepts and kubectl create refuses."
    : "kubectl apply refuses the object. kubectl auth reconcile drops the field, and so does this analysis.";
  const message = `${formatPath(path)} is not a field of a ${object.kind}${guess} ${effect}`;
  return { code: "unknown-field", severity: isNull ? "note" : "error", message, object, field: { path, meant } };
}

export function removedVersion({ group, version, kind }: ObjectType, site: ValueLocation): ObjectProblem | undefined {
  const message =
    group === RBAC_GROUP && version !== "v1"
      ? `${RBAC_GROUP}/${version} is not served since Kubernetes 1.22. The object was analysed as v1. Change its apiVersion to v1.`
      : group === "" && RBAC_KINDS.includes(kind) && !site.template
        ? `Only OpenShift 3 serves ${kind} under apiVersion ${version}, and it was analysed as OpenShift's. Kubernetes needs ${RBAC_GROUP}/v1.`
        : undefined;
  if (message === undefined) return undefined;
  // Only v1beta1 has the same fields as v1.
  const field = version === "v1beta1" ? { path: ["apiVersion"] } : undefined;
  return { code: "removed-api-version", severity: "error", message, field };
}
