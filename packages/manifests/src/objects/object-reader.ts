import type { SourceLocation } from "@rolegraph/rbac";
import type { FieldPath } from "../text/document.ts";
import { type Fields, InvalidField } from "./fields.ts";
import type { NameRule } from "./names.ts";
import type { SnapshotPart } from "./snapshot-part.ts";

/** What the reader of one object knows beside the object. */
export interface ReadContext {
  readonly kind: string;
  readonly version: string;
  readonly defaultNamespace: string;
  /** The object comes straight from an API server, so it counts as valid and its stored rules are enforced. */
  readonly live: boolean;
  sourceAt(path: FieldPath): SourceLocation | undefined;
}

export type ObjectReader = (object: Fields, reading: ReadContext) => SnapshotPart[];

export function validate(reading: ReadContext, rule: NameRule, text: string, fields: Fields, ...path: FieldPath): void {
  const fault = reading.live ? undefined : rule(text);
  if (fault) throw new InvalidField([...fields.path, ...path], fault);
}
