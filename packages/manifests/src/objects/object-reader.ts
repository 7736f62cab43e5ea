import type { OperatorDescription, SourceLocation } from "@rolegraph/rbac";
import type { FieldPath, Place } from "../text/document.ts";
import type { Fields } from "./fields.ts";
import type { NameRule } from "./names.ts";
import type { SnapshotPart } from "./snapshot-part.ts";

/** What the reader of one object knows beside the object. */
export interface ReadContext {
  readonly kind: string;
  readonly version: string;
  readonly defaultNamespace: string;
  /** Nobody gave `defaultNamespace`, so an object that names no namespace may be applied to any. */
  readonly isNamespaceOpen?: boolean;
  /** The object comes straight from an API server, so it counts as valid and its stored rules are enforced. */
  readonly live: boolean;
  /** The texts that have passed each rule. Absent for a live object. */
  readonly validNames?: Map<NameRule, Map<string, string>>;
  /** Where the object starts, and the places of its parts. A live object has neither. */
  readonly source?: SourceLocation;
  readonly place?: Place;
  /** Those that rolegraph.yaml describes. */
  readonly operators?: readonly OperatorDescription[];
}

export type ObjectReader = (object: Fields, reading: ReadContext) => SnapshotPart[];

export function sourceAt({ source, place }: ReadContext, path: FieldPath): SourceLocation | undefined {
  return source && place && { ...source, line: place.at(...path).line };
}

/** Names repeat from namespace to namespace, so each is checked once, and all objects share the copy that is returned. */
export function validate(
  { validNames }: ReadContext,
  rule: NameRule,
  text: string,
  fields: Fields,
  key: string,
  item?: string | number,
): string {
  if (!validNames) return text;
  const known = validNames.get(rule)?.get(text);
  if (known !== undefined) return known;
  const fault = rule(text);
  if (fault) fields.refuse(key, fault, item);
  validNames.set(rule, (validNames.get(rule) ?? new Map<string, string>()).set(text, text));
  return text;
}
