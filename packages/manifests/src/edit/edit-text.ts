/** Makes one edit in text, touching as little as it can and writing in the style that it finds. */
import { isRecord, type FieldPath } from "../text/document.ts";
import type { YamlOutline } from "../text/yaml-outline.ts";
import { toYaml } from "../write.ts";
import type { Edit } from "./fix.ts";
import { isFlow, lineEnd, lineStart, partAt, spanOf, type TextPart, type Span } from "./spans.ts";

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${entries.map(([key, each]) => `${JSON.stringify(key)}: ${inline(each)}`).join(", ")}}`;
}

function indented(text: string, column: number): string {
  return text.trimEnd().replace(/\n(?=.)/g, `\n${" ".repeat(column)}`);
}

/** `value` in the YAML style of the `part` that is being replaced. */
function render(outline: YamlOutline, part: TextPart, value: unknown): string {
  const old = outline.text.slice(part.value.from, part.value.to);
  if (typeof value === "string") {
    if (old.startsWith("'") && !value.includes("'")) return `'${value}'`;
    return !/^["']/.test(old) && /^[\w./:-]+$/.test(value) ? toYaml(value).trimEnd() : inline(value);
  }
  if (part.inFlow || isFlow(outline, part.node)) return inline(value);
  return indented(toYaml(value), part.value.from - lineStart(outline.text, part.value.from));
}

function removal(text: string, part: TextPart): Span {
  const { from, to, previous, next } = part;
  const start = lineStart(text, from);
  const sharesLine = part.from !== part.value.from && text.slice(start, from).trim() !== "";
  if (part.inFlow || sharesLine) return next ? { from, to: next.from } : { from: previous?.to ?? from, to };
  return { from: start, to: lineEnd(text, to) + 1 };
}

function put(text: string, { from, to }: Span, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}

/** `objectPath` leads from the document's node `root` to the object. Undefined if the edit has no place there. */
export function editText(
  outline: YamlOutline,
  root: number,
  objectPath: FieldPath,
  edit: Edit,
  value: unknown,
): string | undefined {
  const { text } = outline;
  const part = partAt(outline, root, [...objectPath, ...edit.path]);
  if (!part) return undefined;
  const lead = text.slice(lineStart(text, part.from), part.from);
  const lines = { from: lineStart(text, part.from), to: lineEnd(text, part.to) };

  switch (edit.op) {
    case "replace":
      return put(text, part.value, render(outline, part, edit.value));
    case "quote":
      return put(text, part.value, JSON.stringify(text.slice(part.value.from, part.value.to)));
    case "splice":
      return put(
        text,
        part.value,
        edit.values.map((each) => render(outline, part, each)).join(part.inFlow ? ", " : `\n${lead}`),
      );
    case "follow": {
      const { key, value: added, block } = edit;
      if (part.inFlow) {
        // In JSON with an entry on each line, the new one gets a line too.
        const gap = lead.trim() === "" ? `\n${lead}` : " ";
        return put(
          text,
          { from: part.to, to: part.to },
          `,${gap}${key === undefined ? "" : `${inline(key)}: `}${inline(added)}`,
        );
      }
      const end = lineEnd(text, text.slice(0, part.to).trimEnd().length);
      const written = block ?? toYaml(key === undefined ? added : { [key]: added });
      return put(
        text,
        { from: end, to: end },
        `\n${key === undefined ? lead : " ".repeat(lead.length)}${indented(written, lead.length)}`,
      );
    }
    case "remove":
      return put(text, removal(text, part), "");
    case "rename":
      return put(text, part, text.slice(part.from, part.to).replace(String(edit.path.at(-1)), edit.key));
    case "indent":
      return put(text, lines, text.slice(lines.from, lines.to).replace(/^/gm, "  "));
    case "extract": {
      const item = objectPath.length > 0 ? partAt(outline, root, objectPath) : undefined;
      const object = item ?? spanOf(outline, root);
      const column = object.from - lineStart(text, object.from);
      // A block keeps its own text, comments included.
      const moved = text.slice(part.from, lines.to).replace(new RegExp(`\\n {0,${column}}`, "g"), "\n");
      const added = part.inFlow
        ? inline({ ...edit.into, [edit.path[0]]: value })
        : indented(toYaml(edit.into) + moved, column);
      const separator = !item
        ? part.inFlow
          ? "\n"
          : "\n---\n"
        : item.inFlow
          ? ", "
          : `\n${text.slice(object.from - column, object.from)}`;
      const end = part.inFlow ? object.to : lineEnd(text, object.to);
      return put(put(text, { from: end, to: end }, separator + added), removal(text, part), "");
    }
  }
}
