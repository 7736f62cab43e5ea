/** Keeps repairs away from what kubectl accepts as it is: there, an odd character is part of a name. */
import { dig, type Document, isRecord } from "./document.ts";
import { type Segment, SEPARATOR } from "./segments.ts";
import { parseYaml } from "./yaml.ts";

/** The characters that a repair drops or replaces. */
const REPAIRED = /[\u00A0\u00AB\u2000-\u200B\u2013\u2014\u2018-\u201E\u202F\u3000\uFEFF]/;

function isPlain(value: unknown): boolean {
  return typeof value !== "string" || !REPAIRED.test(value);
}

/** Whether the object has its type and metadata, and no odd character where the API server would refuse one. */
function isAccepted(value: unknown): boolean {
  if (!isRecord(value) || typeof value.kind !== "string" || typeof value.apiVersion !== "string") return false;
  // kubectl applies each item by itself, whatever becomes of the others.
  if (Array.isArray(value.items))
    return value.items.some((item) => isRecord(item) && isAccepted({ kind: "", apiVersion: "", ...item }));
  const { kind, apiVersion, metadata, roleRef, subjects, rules } = value;
  if (!isRecord(metadata)) return false;
  const parts = [value, metadata, metadata.labels, roleRef, subjects, rules].flat().filter(isRecord);
  return [
    ...[kind, apiVersion, metadata.namespace],
    ...parts.flatMap((part) => Object.keys(part)),
    ...Object.values(isRecord(metadata.labels) ? metadata.labels : {}),
    ...[roleRef, subjects].flat().flatMap((each) => [dig(each, "kind"), dig(each, "apiGroup")]),
  ].every(isPlain);
}

/** The documents that have such characters and need no repair, and the text with empty lines in their place. */
export function partAsWritten(text: string): { intact: (Segment & { readonly document: Document })[]; rest: string } {
  if (!REPAIRED.test(text)) return { intact: [], rest: text };
  const all = text.split("\n");
  const separators = all.flatMap((line, index) => (SEPARATOR.test(line.replace(/^\uFEFF/, "")) ? index : []));
  const intact = [-1, ...separators].flatMap((separator, index) => {
    // A document in brackets may start on the line of its separator.
    const start = /^---\s+\{/.test(all[separator] ?? "") ? separator : separator + 1;
    const lines = all.slice(start, separators[index]);
    const parsed = lines.some((line) => REPAIRED.test(line)) ? parseYaml(lines, start + 1, true) : undefined;
    const [document, second] = parsed && "documents" in parsed ? parsed.documents : [];
    return document && !second && isAccepted(document.value) ? { firstLine: start + 1, lines, document } : [];
  });
  for (const { firstLine, lines } of intact) all.fill("", firstLine - 1, firstLine - 1 + lines.length);
  return { intact, rest: all.join("\n") };
}
