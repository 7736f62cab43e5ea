/** Reads the objects on which operators' steps depend, and tells the custom resources that run pods. */
import {
  memoize,
  type OperatorDescription,
  type OperatorKind,
  type OperatorObject,
  type SourceLocation,
} from "@rolegraph/rbac";
import { dig, isRecord, textAt } from "../text/document.ts";
import { OPERATORS } from "./table.ts";

const NONE: readonly OperatorDescription[] = [];
const kindsUnder = memoize((described: readonly OperatorDescription[]) =>
  [...OPERATORS, ...described].flatMap(({ reads = [] }) => reads),
);

export function operatorKindsOf(described = NONE): readonly OperatorKind[] {
  return kindsUnder(described);
}

/** Undefined for a kind that no operator reads. */
export function operatorObjectOf(
  object: unknown,
  { group, kind }: Pick<OperatorKind, "group" | "kind">,
  described: readonly OperatorDescription[] | undefined,
  defaultNamespace: string,
  source?: SourceLocation,
): OperatorObject | undefined {
  const wanted = operatorKindsOf(described).filter((each) => each.kind === kind && each.group === group);
  if (wanted.length === 0) return undefined;
  const fields = wanted
    .flatMap((each) => each.fields)
    .map((field) => {
      const values = [dig(object, ...field.split("."))].flat();
      return [
        field,
        values.flatMap((each) => (/^(?:string|boolean|number)$/.test(typeof each) && String(each)) || []),
      ] as const;
    });
  const [name = "", namespace = defaultNamespace] = ["name", "namespace"].map((key) => textAt(object, "metadata", key));
  return {
    kind,
    name,
    namespace,
    fields: Object.fromEntries(fields.filter(([, values]) => values.length > 0)),
    source,
  };
}

/** Whether a CRD's schema holds, outside `status`, containers with images and a `serviceAccountName`. */
export function holdsPodSpec(schema: unknown): boolean {
  let [hasContainers, hasAccount] = [false, false];
  const waiting = [dig(schema, "properties", "spec")];
  for (const each of waiting) {
    if (!isRecord(each)) continue;
    const properties = isRecord(each.properties) ? each.properties : {};
    hasContainers ||= dig(properties.containers, "items", "properties", "image") !== undefined;
    hasAccount ||= properties.serviceAccountName !== undefined;
    if (hasContainers && hasAccount) return true;
    waiting.push(each.items, each.additionalProperties);
    for (const inner of Object.values(properties)) waiting.push(inner);
  }
  return false;
}
