/** Parses each text once, for those who read it several times: for each cluster, and on both sides of a change. */
import { getOrCreate } from "@rolegraph/rbac";
import { nestsTooDeeply } from "../limits.ts";
import { MAX_ALIASED } from "./canonical.ts";
import { dig, type Document, isRecord, type TextProblem } from "./document.ts";
import { documentsOf } from "./documents.ts";

/** A longer text is parsed anew each time, so that it need not be held as values. */
const MAX_KEPT_CHARS = 8_000_000;

interface ParsedText {
  readonly documents: readonly Document[];
  readonly problems: readonly TextProblem[];
  objects?: Document[] | false;
}

function parse(text: string): ParsedText {
  const problems: TextProblem[] = [];
  return { documents: [...documentsOf(text, (problem) => void problems.push(problem))], problems };
}

/** A List gives its items. Those of a RoleList and the like need not name their type. */
function itemsOf(document: Document): Document[] {
  const { value, place } = document;
  const [kind, items] = [dig(value, "kind"), dig(value, "items")];
  if (typeof kind !== "string" || !kind.endsWith("List") || !Array.isArray(items))
    return value === null ? [] : [document];
  const implied = kind === "List" ? {} : { apiVersion: dig(value, "apiVersion"), kind: kind.slice(0, -"List".length) };
  return items.flatMap((item: unknown, index) =>
    itemsOf({ value: isRecord(item) ? { ...implied, ...item } : item, place: place.at("items", index), remarks: [] }),
  );
}

export class ParsedTexts {
  private readonly known = new Map<string, ParsedText>();

  isKept(text: string): boolean {
    return text.length <= MAX_KEPT_CHARS;
  }

  of(text: string): ParsedText {
    return this.isKept(text) ? getOrCreate(this.known, text, () => parse(text)) : parse(text);
  }

  /** The documents and the items of Lists. Undefined if part of the text cannot be read. */
  objectsIn(text: string): readonly Document[] | undefined {
    const parsed = this.of(text);
    const { documents, problems } = parsed;
    parsed.objects ??=
      problems.every(({ severity }) => severity !== "error") &&
      documents.every(({ value, aliased = 0 }) => aliased <= MAX_ALIASED && !nestsTooDeeply(value)) &&
      documents.flatMap(itemsOf);
    return parsed.objects || undefined;
  }
}
