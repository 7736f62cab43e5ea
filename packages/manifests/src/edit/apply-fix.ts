import { compareText, type ObjectRef } from "@rolegraph/rbac";
import { partAsWritten } from "../text/as-written.ts";
import { normalize, withoutControls } from "../text/decode.ts";
import { dig, isRecord, type FieldPath, type Place } from "../text/document.ts";
import { documentsOf } from "../text/documents.ts";
import { type Segment, segmentsOf } from "../text/segments.ts";
import type { YamlOutline } from "../text/yaml-outline.ts";
import { parseYaml } from "../text/yaml.ts";
import { withCommentsKept } from "./comments.ts";
import { editText } from "./edit-text.ts";
import { editValue, valueAt, type Edit, type Fix } from "./fix.ts";
import { partAt } from "./spans.ts";

const quietly = (): void => undefined;

/** The objects of a document, itself or the items of its lists, in order. */
function objectsIn(value: unknown, path: FieldPath = []): { path: FieldPath; value: unknown }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => objectsIn(item, [...path, index]));
  const list = ["items", "objects"].find((key) => Array.isArray(dig(value, key)));
  return list ? objectsIn(dig(value, list), [...path, list]) : [{ path, value }];
}

function canonical(value: unknown): string {
  return JSON.stringify(value, (_, each: unknown) =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each,
  );
}

/** An object of a text, by any of its lines. Without a name, it is one that has none, such as a kustomization. */
export interface ObjectInText {
  readonly object: Partial<ObjectRef>;
  readonly source?: { readonly line: number };
}

function isTarget({ object, source }: ObjectInText, value: unknown, place: Place): boolean {
  const namespace = dig(value, "metadata", "namespace") ?? object.namespace;
  return (
    (object.name === undefined || dig(value, "metadata", "name") === object.name) &&
    (dig(value, "kind") ?? object.kind) === object.kind &&
    (object.namespace === undefined || namespace === object.namespace) &&
    place.line <= (source?.line ?? Infinity)
  );
}

interface Found {
  readonly segment: Pick<Segment, "lines" | "firstLine">;
  readonly outline: YamlOutline;
  readonly place: Place;
  readonly objects: ReturnType<typeof objectsIn>;
  readonly target: ReturnType<typeof objectsIn>[number];
}

function find(text: string, fix: ObjectInText): Found | undefined {
  const { intact, rest } = partAsWritten(withoutControls(text).replace(/^\uFEFF/, ""));
  const segment = [...intact, ...segmentsOf(normalize(rest), quietly)]
    .sort((a, b) => a.firstLine - b.firstLine)
    .findLast(({ firstLine }) => firstLine <= (fix.source?.line ?? 1));
  const parsed = segment && parseYaml(segment.lines, segment.firstLine, "document" in segment);
  if (!parsed || "failure" in parsed || !parsed.documents[0]) return undefined;
  const { outline } = parsed;
  const { value, place } = parsed.documents[0];
  const objects = objectsIn(value);
  const target = objects.findLast((each) => isTarget(fix, each.value, place.at(...each.path)));
  return target && { segment, outline, place, objects, target };
}

/** The object as it is written, and whether it is an item of a list. */
export function objectInText(text: string, where: ObjectInText): { value: unknown; isItem: boolean } | undefined {
  const target = find(text.replaceAll("\r\n", "\n"), where)?.target;
  return target && { value: target.value, isItem: target.path.length > 0 };
}

function applyEdit(text: string, fix: ObjectInText, edit: Edit): string | undefined {
  const found = find(text, fix);
  if (!found) return undefined;
  const { segment, outline, place, objects, target } = found;
  const old = valueAt(target.value, edit.path);
  const part = partAt(outline, place.entry.node, [...target.path, ...edit.path]);
  const edited = editText(outline, place.entry.node, target.path, edit, old);
  if (!part || edited === undefined) return undefined;

  const raw = text.split("\n");
  const start = segment.firstLine - 1;
  const lines = carryOver(
    raw.slice(start, start + segment.lines.length),
    outline.text.split("\n"),
    withCommentsKept(outline, edited, part.from).split("\n"),
  );

  // The text is read again: an edit that changed anything but what it should is not offered.
  const changed = editValue(target.value, edit, outline.text.slice(part.value.from, part.value.to));
  const added = edit.op === "extract" ? [{ ...edit.into, [edit.path[0]]: old }] : [];
  const expected = objects.flatMap((each) =>
    each !== target ? [each.value] : edit.path.length === 0 && edit.op === "remove" ? [] : [changed, ...added],
  );
  const actual = [...documentsOf(lines.join("\n"), quietly)].flatMap((document) => objectsIn(document.value));
  if (canonical(expected) !== canonical(actual.map((each) => each.value))) return undefined;
  return [...raw.slice(0, start), ...lines, ...raw.slice(start + segment.lines.length)].join("\n");
}

/** Makes in the user's own lines the change that turned `before` into `after`, which lack their common indentation. */
function carryOver(raw: readonly string[], before: readonly string[], after: readonly string[]): string[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const indent = /^[ \t]*/.exec(raw[0] ?? "")?.[0] ?? "";
  const middle = after.slice(head, after.length - tail).map((line) => line && indent + line);
  return [...raw.slice(0, head), ...middle, ...raw.slice(raw.length - tail)];
}

/** The text of the fix's file after the fix, with comments and layout kept. Undefined if that cannot be done safely. */
export function applyFix(text: string, fix: ObjectInText & Pick<Fix, "edits">): string | undefined {
  const fixed = fix.edits.reduce<string | undefined>(
    (current, edit) => (current === undefined ? current : applyEdit(current, fix, edit)),
    text.replaceAll("\r\n", "\n"),
  );
  return text.includes("\r\n") ? fixed?.replaceAll("\n", "\r\n") : fixed;
}
