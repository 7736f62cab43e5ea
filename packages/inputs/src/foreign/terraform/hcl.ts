/**
 * Parses HCL into blocks and attributes. An expression stays text, without its comments and formatting. The Lezer grammar
 * for HCL reads about 0.1 MB a second, which is minutes for a large repository, so this is written by hand.
 */
import { LIMITS, lineFinder } from "@rolegraph/manifests";
import { compareText } from "@rolegraph/rbac";

export interface HclBody {
  readonly attributes: ReadonlyMap<string, string>;
  readonly blocks: readonly HclBlock[];
}

export interface HclBlock extends HclBody {
  readonly type: string;
  readonly labels: readonly string[];
  readonly line: number;
}

export class HclError extends Error {
  constructor(readonly line: number) {
    super(`Not valid HCL at line ${line}`);
  }
}

const SPACE = /(?:[ \t\r\uFEFF]+|(?:#|\/\/)[^\n]*|\/\*[^]*?\*\/)*/y;
const WORD = /[\p{ID_Continue}][\p{ID_Continue}-]*/uy;
const HEREDOC = /<<-?([\p{ID_Continue}-]+)\r?\n/uy;
const QUOTED_TEXT = /(?:[^"\\$%\n]+|\\.|\$\$\{|%%\{|[$%](?!\{))*/y;
const HEREDOC_TEXT = /(?:[^$%\n]+|\$\$\{|%%\{|[$%](?!\{))*/y;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

class Parser {
  private at = 0;
  private depth = 0;
  private readonly lineAt: (offset: number) => number;

  constructor(private readonly text: string) {
    this.lineAt = lineFinder(text, 1);
  }

  /** Up to and with `closer`, which is undefined for the end of the file. */
  body(closer?: string): HclBody {
    const [attributes, blocks] = [new Map<string, string>(), [] as HclBlock[]];
    for (;;) {
      while (this.peek() === "\n") this.at++;
      if (this.peek() === closer) break;
      const start = this.at;
      const name = this.take(WORD) || this.fail();
      if (this.peek() === "=") {
        this.at++;
        if (attributes.has(name)) this.fail();
        attributes.set(name, this.item("\n}") || this.fail());
        continue;
      }
      const labels: string[] = [];
      while (this.peek() !== "{")
        labels.push(this.peek() === '"' ? unescaped(this.quoted().slice(1, -1)) : this.take(WORD) || this.fail());
      this.at++;
      blocks.push({ type: name, labels, line: this.lineAt(start), ...this.nested(() => this.body("}")) });
    }
    this.at++;
    return { attributes, blocks };
  }

  /** An expression, up to one of the characters `ends`. */
  private item(ends: string): string {
    let [result, wasWord] = ["", false];
    for (let next = this.peek(); next !== undefined && !ends.includes(next); next = this.peek()) {
      const word = this.take(WORD);
      if (word) result += wasWord ? ` ${word}` : word;
      else if (next === "\n") this.at++;
      else if (next === '"') result += this.quoted();
      else if (next in CLOSERS) result += this.bracketed(next);
      else if (")]}".includes(next) || this.text.startsWith("/*", this.at)) this.fail();
      else result += (next === "<" && this.heredoc()) || this.text.charAt(this.at++);
      if (next !== "\n") wasWord = word !== "";
    }
    return result;
  }

  private bracketed(opener: string): string {
    const closer = CLOSERS[opener] ?? "";
    this.at++;
    while (this.peek() === "\n") this.at++;
    const isObject = opener === "{" && !/^for\s/.test(this.text.slice(this.at, this.at + 4));
    const items: string[] = [];
    for (let end: string | undefined; end !== closer; this.at++) {
      const item = this.nested(() => this.item(`,${closer}${isObject ? "\n" : ""}`));
      if (item) items.push(item);
      end = this.peek() ?? this.fail();
    }
    // Of two equal keys the later counts, so only keys that are plainly distinct may be sorted.
    const keys = new Set(isObject ? items.map((item) => /^("?)([\w./-]+)\1[=:]/.exec(item)?.[2]) : []);
    if (keys.size === items.length && !keys.has(undefined)) items.sort(compareText);
    return opener + items.join(",") + closer;
  }

  private quoted(): string {
    this.at++;
    const content = this.template(QUOTED_TEXT);
    if (this.text[this.at] !== '"') this.fail();
    this.at++;
    return `"${content}"`;
  }

  private heredoc(): string | undefined {
    const opener = this.take(HEREDOC);
    if (!opener) return undefined;
    const marker = opener.replace(/^<<-?/, "").trim();
    const lines: string[] = [];
    for (let line = this.template(HEREDOC_TEXT); line.trim() !== marker; line = this.template(HEREDOC_TEXT)) {
      if (this.at++ >= this.text.length) this.fail();
      lines.push(line.replace(/\r$/, ""));
    }
    return `${opener.trim()}\n${lines.join("\n")}\n${marker}\n`;
  }

  private template(literal: RegExp): string {
    let result = this.take(literal);
    while (this.text.startsWith("${", this.at) || this.text.startsWith("%{", this.at)) {
      result += this.text.slice(this.at, (this.at += 2)) + this.nested(() => this.item("}"));
      if (this.text[this.at++] !== "}") this.fail();
      result += `}${this.take(literal)}`;
    }
    return result;
  }

  private nested<Result>(read: () => Result): Result {
    if (++this.depth > LIMITS.nesting) this.fail();
    const result = read();
    this.depth--;
    return result;
  }

  /** The next character that is no space and in no comment. */
  private peek(): string | undefined {
    SPACE.lastIndex = this.at;
    if (SPACE.test(this.text)) this.at = SPACE.lastIndex;
    return this.text[this.at];
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    return pattern.test(this.text) ? this.text.slice(this.at, (this.at = pattern.lastIndex)) : "";
  }

  private fail(): never {
    throw new HclError(this.lineAt(this.at));
  }
}

function unescaped(text: string): string {
  return text.replace(/\\(?:u|U0000)([\da-fA-F]{4})|\\(["\\])/g, (_all, code?: string, character?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (character ?? ""),
  );
}

/** Throws an HclError at the first mistake. */
export function parseHcl(text: string): HclBody {
  return new Parser(text).body();
}

/** The value of an expression that is a string without interpolation. */
export function literalOf(expression: string | undefined): string | undefined {
  return expression !== undefined && /^"[^"]*"$/.test(expression) && !/[$%]\{/.test(expression)
    ? unescaped(expression.slice(1, -1))
    : undefined;
}

/** The body as one text, with those of its own attributes and blocks that `keeps` takes. */
export function textOfBody({ attributes, blocks }: HclBody, keeps: (name: string) => boolean = () => true): string {
  const lines = [...attributes].flatMap(([name, expression]) => (keeps(name) ? `${name}=${expression}` : []));
  const nested = blocks
    .filter(({ type, labels }) => keeps(type === "dynamic" ? (labels[0] ?? "") : type))
    .sort((a, b) => compareText(a.type, b.type))
    .map((block) => `${[block.type, ...block.labels].join(" ")} {\n${textOfBody(block)}\n}`);
  return [...lines.sort(compareText), ...nested].join("\n");
}
