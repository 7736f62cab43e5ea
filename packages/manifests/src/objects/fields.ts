import type { Labels } from "@rolegraph/rbac";
import { isRecord, type FieldPath } from "../text/document.ts";

export const NEEDS_QUOTES = ": put it in quotes";

/** Why the API server would not take an object. */
export class InvalidField extends Error {
  readonly path: FieldPath;

  constructor(path: FieldPath, reason: string) {
    super(path.length > 0 ? `${formatPath(path)} ${reason}` : reason);
    this.path = path;
  }
}

export function formatPath(path: FieldPath): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^\w+$/.test(key) ? `.${key}` : `[${key}]`;
  return path.map(step).join("").replace(/^\./, "");
}

export interface UnknownField {
  readonly path: FieldPath;
  readonly isNull: boolean;
  readonly known: readonly string[];
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "a map";
  return `a ${typeof value}`;
}

/** One map of a manifest, read as the API server decodes it: a null is an absent field, a wrong type is refused. */
export class Fields {
  // Declared only, so that each is set once: one of these is made for every map of a cluster.
  declare readonly raw: Readonly<Record<string, unknown>>;
  declare readonly unknown: UnknownField[];
  declare private readonly parent: Fields | undefined;
  declare private readonly key: string;
  declare private readonly index: number | undefined;

  constructor(raw: Readonly<Record<string, unknown>>, parent?: Fields, key = "", index?: number) {
    this.raw = raw;
    this.unknown = parent?.unknown ?? [];
    this.parent = parent;
    this.key = key;
    this.index = index;
  }

  /** Worked out on demand: most maps are never spoken of. */
  get path(): FieldPath {
    if (!this.parent) return [];
    return this.index === undefined ? [...this.parent.path, this.key] : [...this.parent.path, this.key, this.index];
  }

  /** Other content in the same place. */
  restated(raw: Readonly<Record<string, unknown>>): Fields {
    return Object.assign(new Fields(raw, this.parent, this.key, this.index), { unknown: this.unknown });
  }

  has(key: string): boolean {
    const value = this.raw[key];
    return value !== undefined && value !== null;
  }

  /** `item` is an index or key within the field. */
  refuse(key: string, reason: string, item?: string | number): never {
    throw new InvalidField([...this.path, key, ...(item === undefined ? [] : [item])], reason);
  }

  /** Notes every field that is not among the known ones. */
  only(known: readonly string[]): this {
    for (const key in this.raw) {
      if (!known.includes(key)) this.unknown.push({ path: [...this.path, key], isNull: this.raw[key] === null, known });
    }
    return this;
  }

  /** "" when absent. */
  string(key: string): string {
    const value = this.raw[key] ?? "";
    return typeof value === "string" ? value : asString(value, [...this.path, key]);
  }

  /** Undefined when absent or empty. */
  strings(key: string): readonly string[] | undefined {
    if (this.raw[key] === undefined) return undefined;
    const list = this.list(key);
    if (list.length === 0) return undefined;
    if (list.every(isString)) return list;
    return list.map((item, index) => asString(item, [...this.path, key, index]));
  }

  /** Undefined when absent or empty. */
  stringMap(key: string): Labels | undefined {
    if (!this.has(key)) return undefined;
    const { raw } = this.child(key);
    const values = Object.values(raw);
    if (values.length === 0) return undefined;
    if (values.every(isString)) return raw as Labels;
    return Object.fromEntries(
      Object.entries(raw).map(([name, value]) => [name, asString(value, [...this.path, key, name])]),
    );
  }

  /** Empty when absent. */
  child(key: string): Fields {
    return this.nested(this.raw[key], key);
  }

  children(key: string): Fields[] {
    return this.list(key).map((item, index) => this.nested(item, key, index));
  }

  list(key: string): readonly unknown[] {
    const value = this.raw[key] ?? [];
    return Array.isArray(value) ? value : this.refuse(key, `must be a list, not ${describe(value)}`);
  }

  private nested(given: unknown, key: string, index?: number): Fields {
    const value = given ?? {};
    if (isRecord(value)) return new Fields(value, this, key, index);
    throw new InvalidField(new Fields({}, this, key, index).path, `must be a map, not ${describe(value)}`);
  }
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}

function asString(value: unknown, path: FieldPath): string {
  if (value === undefined || value === null || typeof value === "string") return value ?? "";
  throw new InvalidField(
    path,
    `must be a string, not ${describe(value)}${typeof value === "object" ? "" : NEEDS_QUOTES}`,
  );
}
