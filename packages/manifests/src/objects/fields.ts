import type { Labels } from "@rolegraph/rbac";
import { isRecord, type Path } from "../text/document.ts";

export const NEEDS_QUOTES = ": put it in quotes";

/** Why the API server would not take an object. */
export class Refusal extends Error {
  readonly path: Path;

  constructor(path: Path, reason: string) {
    super(path.length > 0 ? `${formatPath(path)} ${reason}` : reason);
    this.path = path;
  }
}

export function formatPath(path: Path): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^\w+$/.test(key) ? `.${key}` : `[${key}]`;
  return path.map(step).join("").replace(/^\./, "");
}

export interface UnknownField {
  readonly path: Path;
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
  readonly raw: Readonly<Record<string, unknown>>;
  readonly path: Path;
  readonly unknown: UnknownField[];

  constructor(raw: Readonly<Record<string, unknown>>, path: Path = [], unknown: UnknownField[] = []) {
    this.raw = raw;
    this.path = path;
    this.unknown = unknown;
  }

  has(key: string): boolean {
    return this.raw[key] !== undefined && this.raw[key] !== null;
  }

  refuse(key: string, reason: string): never {
    throw new Refusal([...this.path, key], reason);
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
    const value = this.raw[key];
    return typeof value === "string" ? value : asString(value, [...this.path, key]);
  }

  /** Undefined when absent or empty. */
  strings(key: string): readonly string[] | undefined {
    const list = this.list(key);
    if (list.length === 0) return undefined;
    if (list.every((item) => typeof item === "string")) return list;
    return list.map((item, index) => asString(item, [...this.path, key, index]));
  }

  /** Undefined when absent or empty. */
  stringMap(key: string): Labels | undefined {
    if (!this.has(key)) return undefined;
    const entries = Object.entries(this.child(key).raw);
    if (entries.length === 0) return undefined;
    return Object.fromEntries(entries.map(([name, value]) => [name, asString(value, [...this.path, key, name])]));
  }

  /** Empty when absent. */
  child(key: string): Fields {
    return this.nested(this.raw[key], [...this.path, key]);
  }

  children(key: string): Fields[] {
    return this.list(key).map((item, index) => this.nested(item, [...this.path, key, index]));
  }

  private list(key: string): readonly unknown[] {
    const value = this.raw[key] ?? [];
    return Array.isArray(value) ? value : this.refuse(key, `must be a list, not ${describe(value)}`);
  }

  private nested(given: unknown, path: Path): Fields {
    const value = given ?? {};
    if (!isRecord(value)) throw new Refusal(path, `must be a map, not ${describe(value)}`);
    return new Fields(value, path, this.unknown);
  }
}

function asString(value: unknown, path: Path): string {
  if (value === undefined || value === null || typeof value === "string") return value ?? "";
  throw new Refusal(
    path,
    `must be a string, not ${describe(value)}${typeof value === "object" ? "" : NEEDS_QUOTES}`,
  );
}
