import { getOrCreate, type Severity } from "@rolegraph/rbac";

export type FieldPath = readonly (string | number)[];

/** A part of a document: its node in the parser's own numbering, and where its key or item starts. */
export interface Entry {
  readonly node: number;
  readonly offset: number;
}

/** The syntax under a document, consulted only for the parts whose place is wanted. */
export interface Outline {
  entries(node: number): ReadonlyMap<string | number, Entry>;
  lineAt(offset: number): number;
}

/** Where a value stands in its file. */
export class Place {
  private children?: ReadonlyMap<string | number, Entry>;
  /** Kept, or the place of each rule of a role would cost a walk over all of them. */
  private visited?: Map<string, Place>;

  constructor(
    private readonly outline: Outline,
    readonly entry: Entry,
  ) {}

  get line(): number {
    return this.outline.lineAt(this.entry.offset);
  }

  /** The same place, with other numbers for all lines. */
  renumbered(lineOf: (line: number) => number): Place {
    const { outline } = this;
    return new Place(
      { entries: (node) => outline.entries(node), lineAt: (offset) => lineOf(outline.lineAt(offset)) },
      this.entry,
    );
  }

  /** The place of a part or, where it is not spelled out (an alias, an absent field), of what is nearest. */
  at(...path: FieldPath): Place {
    return this.along(path, 0);
  }

  /** The same for one step. */
  child(key: string | number): Place {
    const entry = (this.children ??= this.outline.entries(this.entry.node)).get(key);
    if (!entry) return this;
    if (typeof key === "number") return new Place(this.outline, entry);
    return getOrCreate((this.visited ??= new Map<string, Place>()), key, () => new Place(this.outline, entry));
  }

  private along(path: FieldPath, depth: number): Place {
    const key = path[depth];
    const child = key === undefined ? this : this.child(key);
    return child === this ? this : child.along(path, depth + 1);
  }
}

/** Where an object starts, and where each item of its lists does, such as `rules`. */
export interface ObjectLines {
  readonly line: number;
  readonly lists?: Readonly<Record<string, readonly number[]>>;
}

/** The place of an object that has no text of its own. `find` is called when a line is first asked for. */
export function placeAtLines(find: () => ObjectLines): Place {
  let found: ObjectLines | undefined;
  const lists = (): [string, readonly number[]][] => Object.entries((found ??= find()).lists ?? {});
  // Node 0 is the object, and its lists follow. An offset is a line, and 0 stands for the object's.
  const entries = (node: number): Map<string | number, Entry> =>
    node === 0
      ? new Map(lists().map(([key], index) => [key, { node: index + 1, offset: 0 }]))
      : new Map(lists()[node - 1]?.[1].map((offset, index) => [index, { node: -1, offset }]));
  return new Place({ entries, lineAt: (offset) => offset || (found ??= find()).line }, { node: 0, offset: 0 });
}

/** A problem with text, before it is known which file or object it belongs to. */
export interface TextProblem {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly line: number;
}

/** The message leaves out the key, which may belong to a Secret. */
export function repeatedKeyAt(line: number): TextProblem {
  return {
    code: "repeated-key",
    severity: "warning",
    message: "This key is repeated. As in kubectl, the last value counts.",
    line,
  };
}

export interface Document {
  readonly value: unknown;
  readonly place: Place;
  /** Worth reporting only if the document turns out to matter. */
  readonly remarks: readonly TextProblem[];
  /** The number of values that YAML aliases add to the document. */
  readonly aliased?: number;
  /** The document is a List with some of the items of a longer one. */
  readonly isPiece?: boolean;
}

/** Turns offsets into line numbers, counting from `firstLine`. */
export function lineFinder(text: string, firstLine: number): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return firstLine + low;
  };
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value under a path of keys, or undefined. */
export function dig(value: unknown, ...keys: readonly string[]): unknown {
  let current = value;
  for (const key of keys) current = isRecord(current) ? current[key] : undefined;
  return current;
}

/** The text under a path of keys. Undefined if it is empty, or anything else. */
export function textAt(value: unknown, ...keys: readonly string[]): string | undefined {
  const found = dig(value, ...keys);
  return typeof found === "string" && found !== "" ? found : undefined;
}
