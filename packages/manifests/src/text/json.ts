import { lineFinder, Place, repeatedKeyAt, type Document, type Entry, type Outline } from "./document.ts";

/** Longer JSON comes from programs, which repeat no key, and looking would take as long as parsing. */
export const MAX_CHECKED_CHARS = 2_000_000;

const [QUOTE, BACKSLASH, COLON, COMMA, SPACE] = [34, 92, 58, 44, 32];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [91, 93, 123, 125];

const NO_ENTRIES: ReadonlyMap<string, Entry> = new Map();

export function outlineOf(text: string, firstLine: number): Outline {
  const lineAt = lineFinder(text, firstLine);
  const line = lineAt(skipSpace(text, 0));
  if (line === lineAt(text.trimEnd().length)) return { lineAt: () => line, entries: () => NO_ENTRIES };
  return { lineAt, entries: (node) => entriesAt(text, node) };
}

/** One JSON value or several in a row. Undefined if the text is anything else. */
export function jsonDocuments(text: string, firstLine: number): Document[] | undefined {
  const first = skipSpace(text, 0);
  if (!opens(text.charCodeAt(first))) return undefined;
  const outline = outlineOf(text, firstLine);
  const documentAt = (offset: number, end: number): Document => ({
    value: JSON.parse(text.slice(offset, end)) as unknown,
    place: new Place(outline, { node: offset, offset }),
    remarks:
      text.length > MAX_CHECKED_CHARS
        ? []
        : repeatedKeys(text, offset, end).map((at) => repeatedKeyAt(outline.lineAt(at))),
  });

  try {
    return [documentAt(first, text.length)];
  } catch {
    // The text may hold several values.
  }
  const documents: Document[] = [];
  for (let at = first; at < text.length;) {
    if (!opens(text.charCodeAt(at))) return undefined;
    const end = endOfValue(text, at);
    try {
      documents.push(documentAt(at, end));
    } catch {
      return undefined;
    }
    at = skipSpace(text, end);
  }
  return documents;
}

function opens(code: number): boolean {
  return code === OPEN_MAP || code === OPEN_LIST;
}

function closes(code: number): boolean {
  return code === CLOSE_MAP || code === CLOSE_LIST;
}

function skipSpace(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= SPACE) at++;
  return at;
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === QUOTE) at = endOfString(text, at) - 1;
    else if (opens(code)) depth++;
    else if (depth === 0 && (code === COMMA || closes(code))) return at;
    else if (closes(code) && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The text is known to be valid JSON. */
function entriesAt(text: string, start: number): Map<string | number, Entry> {
  const entries = new Map<string | number, Entry>();
  const opening = text.charCodeAt(start);
  if (!opens(opening)) return entries;
  for (let at = skipSpace(text, start + 1); !closes(text.charCodeAt(at));) {
    let key: string | number = entries.size;
    let node = at;
    if (opening === OPEN_MAP) {
      const end = endOfString(text, at);
      key = text.slice(at + 1, end - 1);
      node = skipSpace(text, skipSpace(text, end) + 1);
    }
    entries.set(key, { node, offset: at });
    at = skipSpace(text, endOfValue(text, node));
    if (text.charCodeAt(at) === COMMA) at = skipSpace(text, at + 1);
  }
  return entries;
}

/** The offsets of keys that repeat within one object. The text is known to be valid JSON. */
function repeatedKeys(text: string, start: number, end: number): number[] {
  const repeats: number[] = [];
  const open: Set<string>[] = [];
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code === OPEN_MAP) open.push(new Set());
    else if (code === CLOSE_MAP) open.pop();
    else if (code === QUOTE) {
      const after = endOfString(text, at);
      if (text.charCodeAt(skipSpace(text, after)) === COLON) {
        const key = JSON.parse(text.slice(at, after)) as string;
        if (open.at(-1)?.has(key)) repeats.push(at);
        open.at(-1)?.add(key);
      }
      at = after - 1;
    }
  }
  return repeats;
}
