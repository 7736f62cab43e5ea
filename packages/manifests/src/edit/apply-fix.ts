import { compareText } from "@rolegraph/rbac";
import { partAsWritten } from "../text/as-written.ts";
import { normalize, withoutControls } from "../text/decode.ts";
import { dig, isRecord, type FieldPath, type Place } from "../text/document.ts";
import { documentsOf } from "../text/documents.ts";
import { segmentsOf } from "../text/segments.ts";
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

function isTarget({ object, source }: Fix, value: unknown, place: Place): boolean {
  const namespace = dig(value, "metadata", "namespace") ?? object.namespace;
  return (
    dig(value, "metadata", "name") === object.name &&
    (dig(value, "kind") ?? object.kind) === object.kind &&
    (object.namespace === undefined || namespace === object.namespace) &&
    place.line <= (source?.line ?? Infinity)
  );
}

function applyEdit(text: string, fix: Fix, edit: Edit): string | undefined {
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
  if (!target) return undefined;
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
  const expected = objects.flatMap((each) => (each === target ? [changed, ...added] : [each.value]));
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
export function applyFix(text: string, fix: Fix): string | undefined {
  const fixed = fix.edits.reduce<string | undefined>(
    (current, edit) => (current === undefined ? current : applyEdit(current, fix, edit)),
    text.replaceAll("\r\n", "\n"),
  );
  return text.includes("\r\n") ? fixed?.replaceAll("\n", "\r\n") : fixed;
}
