/** The values of the expressions that are spelt out. A variable is unknown even with a default, since a run can set it. */
import { dig, isKnown, isRecord, type Json, UNKNOWN_VALUE } from "@rolegraph/manifests";
import type { HclBlock, HclBody } from "./hcl.ts";
import type { Module } from "./modules.ts";

const SCALAR = /(?:true|false|null|-?\d+(?:\.\d+)?)(?![\w.-])/y;
const REFERENCE = /[a-z_][\w-]*(?:\.[\w-]+|\[\d+\]|\["[\w./-]+"\])+/iy;
const TEXT = /(?:[^"\\$%]+|\\(?:u[\da-f]{4}|["\\/nrt])|\$\$\{|%%\{|[$%](?!\{))*/iy;
const HEREDOC = /<<(-?)([\w-]+)\n([^]*?\n)\2\n/y;
const KEY = /[\w-]+(?=[=:])/y;
const MAX_REFERENCES = 10;

class NotLiteral extends Error {}

/** Reads an expression as hcl.ts leaves it: without spaces, and with commas between all items. */
class Expression {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly resolve: (keys: readonly string[]) => unknown,
  ) {}

  whole(): unknown {
    const value = this.value();
    return this.at === this.text.length ? value : this.fail();
  }

  private value(): unknown {
    if (this.skip("[")) return this.items("]", () => this.value());
    if (this.skip("{")) return Object.fromEntries(this.items("}", () => this.entry()));
    if (this.skip('"')) return this.quoted();
    const heredoc = this.take(HEREDOC);
    if (heredoc)
      return /[$%]\{/.test(heredoc[3] ?? "") ? this.fail() : heredoc[1] ? dedented(heredoc[3] ?? "") : heredoc[3];
    const scalar = this.take(SCALAR);
    if (scalar) return JSON.parse(scalar[0].replace(/^(-?)0+(?=\d)/, "$1")) as unknown;
    const value = this.resolve(
      this.take(REFERENCE)?.[0].match(/(?<=")[^"]+(?="\])|[\w-]+(?![^"[]*"\])/g) ?? this.fail(),
    );
    return value !== undefined && isKnown(value) ? value : this.fail();
  }

  private entry(): [string, unknown] {
    const key = this.skip('"') ? this.quoted() : this.take(KEY)?.[0];
    return typeof key === "string" && (this.skip("=") || this.skip(":")) ? [key, this.value()] : this.fail();
  }

  private items<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.skip(closer)) items.push(items.length === 0 || this.skip(",") ? item() : this.fail());
    return items;
  }

  private quoted(): unknown {
    const parts: unknown[] = [];
    for (;;) {
      const text = (this.take(TEXT)?.[0] ?? "").replace(/([$%])\1\{/g, "$1{").replaceAll("\t", "\\t");
      if (text !== "") parts.push(JSON.parse(`"${text}"`));
      if (this.skip('"')) break;
      parts.push(this.skip("${") ? this.value() : this.fail());
      if (!this.skip("}")) this.fail();
    }
    // An interpolation alone gives its value as it is.
    return parts.length === 1
      ? parts[0]
      : parts
          .map((each) =>
            typeof each === "string" ? each : typeof each === "object" ? this.fail() : JSON.stringify(each),
          )
          .join("");
  }

  private skip(token: string): boolean {
    return this.text.startsWith(token, this.at) && (this.at += token.length) > 0;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private fail(): never {
    throw new NotLiteral();
  }
}

function dedented(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), Infinity);
  return Number.isFinite(indent) ? text.replace(new RegExp(`^[ \\t]{0,${String(indent)}}`, "gm"), "") : text;
}

/** Whether the block stands for one instance, exactly as it is written. */
export function isSingle({ attributes, blocks }: HclBlock): boolean {
  return (
    !["count", "for_each", "dynamic"].some((name) => attributes.has(name)) &&
    !blocks.some(({ type }) => type === "provisioner" || type === "lifecycle")
  );
}

export class Literals {
  private readonly known = new Map<string, unknown>();
  private depth = 0;

  constructor(private readonly module: Module) {}

  /** In the provider's shape, with UNKNOWN_VALUE for what is not spelt out. */
  valuesOf({ attributes, blocks }: HclBody): Json {
    const values = new Map<string, unknown>([...attributes].map(([name, text]) => [name, this.valueOf(text)]));
    for (const block of blocks) {
      const [name = "", item] =
        block.type === "dynamic" ? [block.labels[0], UNKNOWN_VALUE] : [block.type, this.valuesOf(block)];
      values.set(name, [values.get(name) ?? [], item].flat());
    }
    return Object.fromEntries(values);
  }

  private valueOf(text: string): unknown {
    try {
      return new Expression(text, (keys) => this.resolve(keys)).whole();
    } catch (error) {
      if (error instanceof NotLiteral || error instanceof SyntaxError) return UNKNOWN_VALUE;
      throw error;
    }
  }

  /** A local value, or the name or namespace of another of the provider's resources. */
  private resolve([type = "", name = "", ...keys]: readonly string[]): unknown {
    const isMetadata = type.startsWith("kubernetes_") && /^metadata\.0\.name(?:space)?$/.test(keys.join("."));
    const [found, second] = type === "local" || isMetadata ? (this.module.blocks.get(`${type}.${name}`) ?? []) : [];
    if (!found || second || this.depth >= MAX_REFERENCES || (isMetadata && !isSingle(found.block))) return undefined;
    const body = isMetadata ? found.block.blocks.find((each) => each.type === "metadata") : found.block;
    const [attribute = "", ...rest] = isMetadata ? keys.slice(2) : ["value", ...keys];
    const [text, id] = [body?.attributes.get(attribute), `${type}.${name}.${attribute}`];
    if (text === undefined) return undefined;
    if (!this.known.has(id)) {
      this.depth++;
      const value = this.valueOf(text);
      // Locals that repeat one another could multiply without end.
      this.known.set(id, JSON.stringify(value).length > 100_000 ? UNKNOWN_VALUE : value);
      this.depth--;
    }
    return rest.reduce(
      (value, key): unknown =>
        Array.isArray(value) ? value[Number(key)] : isRecord(value) ? dig(value, key) : undefined,
      this.known.get(id),
    );
  }
}
