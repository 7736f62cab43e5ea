import type { ObjectRef, SourceLocation } from "@rolegraph/rbac";
import { isRecord, type FieldPath } from "../text/document.ts";

/** A change to one object's manifest. */
export type Edit =
  | { readonly op: "replace"; readonly path: FieldPath; readonly value: unknown }
  /** Puts several items in the place of one item of a list. */
  | { readonly op: "splice"; readonly path: FieldPath; readonly values: readonly unknown[] }
  /** Adds an item after an item, or with `key` an entry after an entry. `block` is how to spell it in block style. */
  | {
      readonly op: "follow";
      readonly path: FieldPath;
      readonly key?: string;
      readonly value: unknown;
      readonly block?: string;
    }
  | { readonly op: "remove"; readonly path: FieldPath }
  | { readonly op: "rename"; readonly path: FieldPath; readonly key: string }
  /** Turns a boolean or a number into the text that it is written as. */
  | { readonly op: "quote"; readonly path: FieldPath }
  /** Moves a key under the empty key before it. */
  | { readonly op: "indent"; readonly path: FieldPath; readonly under: string }
  /** Moves a top-level key into a new object, which follows this one. */
  | { readonly op: "extract"; readonly path: readonly [string]; readonly into: Readonly<Record<string, unknown>> };

export interface Fix {
  readonly title: string;
  readonly object: ObjectRef;
  /** Any line of that object. */
  readonly source?: SourceLocation;
  readonly edits: readonly Edit[];
}

export function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce<unknown>(
    (at, key) => (Array.isArray(at) ? at[Number(key)] : isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    value,
  );
}

function update(value: unknown, [key, ...rest]: FieldPath, change: (found: unknown) => unknown): unknown {
  if (key === undefined) return change(value);
  if (Array.isArray(value)) return value.with(Number(key), update(value[Number(key)], rest, change));
  return isRecord(value) ? { ...value, [key]: update(value[key], rest, change) } : value;
}

/** What an edit means, whatever the text looks like. `written` is the text of the value that it is about. */
export function editValue(object: unknown, edit: Edit, written: string): unknown {
  if (edit.op === "replace") return update(object, edit.path, () => edit.value);
  if (edit.op === "quote") return update(object, edit.path, () => written);
  const last = edit.path.at(-1) ?? "";
  return update(object, edit.path.slice(0, -1), (parent) => {
    if (edit.op === "follow" && Array.isArray(parent))
      return (parent as unknown[]).toSpliced(Number(last) + 1, 0, edit.value);
    if (edit.op === "follow" && isRecord(parent)) return { ...parent, [edit.key ?? ""]: edit.value };
    if (Array.isArray(parent))
      return (parent as unknown[]).toSpliced(Number(last), 1, ...(edit.op === "splice" ? edit.values : []));
    if (!isRecord(parent)) return parent;
    const { [last]: moved, ...others } = parent;
    if (edit.op === "rename") return { ...others, [edit.key]: moved };
    if (edit.op !== "indent") return others;
    const sibling = others[edit.under];
    return { ...others, [edit.under]: { ...(isRecord(sibling) ? sibling : {}), [last]: moved } };
  });
}
