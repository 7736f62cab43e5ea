/** The objects of a resource whose values are all spelt out. */
import {
  type Document,
  isKnown,
  isRecord,
  objectOfResource,
  placeAtLines,
  typedKindOf,
  valuesIn,
} from "@rolegraph/manifests";
import type { HclBlock } from "./hcl.ts";
import { isSingle, type Literals } from "./literals.ts";

export function mayDeclareObjects({ type, labels: [resource = ""] }: HclBlock): boolean {
  return (
    type === "resource" &&
    (/^(?:kubernetes|kubectl)_manifest$/.test(resource) || (typedKindOf(resource) ?? "ConfigMap") !== "ConfigMap")
  );
}

function objectsOf(block: HclBlock, literals: Literals): unknown[] | undefined {
  const [type = ""] = block.labels;
  const values = literals.valuesOf(block);
  const kind = typedKindOf(type);
  if (kind !== undefined) return [objectOfResource(kind, values)];
  if (type === "kubernetes_manifest") return [values.manifest];
  const { yaml_body: text, override_namespace: namespace, sensitive_fields: hidden } = values;
  if (typeof text !== "string" || !isKnown(text) || hidden !== undefined) return undefined;
  return valuesIn(text)?.map((each) =>
    namespace && isRecord(each) && isRecord(each.metadata)
      ? { ...each, metadata: { ...each.metadata, namespace } }
      : each,
  );
}

/** Undefined if any part that matters is not spelt out. */
export function declaredObjectsOf(block: HclBlock, literals: Literals): Document[] | undefined {
  const objects = isSingle(block) ? objectsOf(block, literals) : undefined;
  if (
    !objects?.every(
      (each) => isRecord(each) && typeof each.kind === "string" && isRecord(each.metadata) && isKnown(each),
    )
  )
    return undefined;
  const linesOf = (type: string): number[] => block.blocks.filter((each) => each.type === type).map(({ line }) => line);
  const place = placeAtLines(() => ({
    line: block.line,
    lists: { rules: linesOf("rule"), subjects: linesOf("subject") },
  }));
  return objects.map((value) => ({ value, place, remarks: [] }));
}
