import { count } from "@rolegraph/rbac";
import { EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { LIMITS } from "../limits.ts";
import { isRecord, Place, repeatedKeyAt, type Document, type TextProblem } from "./document.ts";
import type { YamlOutline } from "./yaml-outline.ts";
import { resolvePlain } from "./yaml-scalar.ts";

/** YAML that parses but has no meaning as JSON, which is what kubectl turns it into. */
export class ValueError extends Error {
  constructor(
    message: string,
    readonly line: number,
    readonly code = "syntax",
  ) {
    super(message);
  }
}

/** An alias of a long text costs memory as soon as the snapshot is written out. */
const CHARACTERS_PER_VALUE = 64;

const CURLY = /^[“”„‘’‚«]([^“”]*)[“”‘’»"']$/;

/** The documents in parsed YAML, read the way kubectl reads them. */
export function buildDocuments(outline: YamlOutline, asWritten: boolean): Document[] {
  const documents: Document[] = [];
  for (let node = 0; node < outline.events.length;) {
    const builder = new Builder(outline, node + 1, asWritten);
    const place = new Place(outline, { node: node + 1, offset: outline.offsetOf(node + 1) });
    documents.push({ value: builder.value(), place, remarks: builder.remarks, aliased: builder.aliased });
    node = builder.next + 1;
  }
  return documents;
}

class Builder {
  readonly remarks: TextProblem[] = [];
  next: number;
  aliased = 0;
  private readonly anchors = new Map<string, { value: unknown; size: number }>();
  private size = 0;
  private sawCurly = false;

  constructor(
    private readonly outline: YamlOutline,
    first: number,
    private readonly asWritten: boolean,
  ) {
    this.next = first;
  }

  value(): unknown {
    const node = this.next++;
    const event = this.outline.events[node];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    const anchor = event.anchorStart < 0 ? undefined : this.outline.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.alias(anchor ?? "", node);

    const before = this.size + this.aliased;
    const value =
      event.type === EVENT_ID.SCALAR
        ? this.scalar(event, node)
        : event.type === EVENT_ID.SEQUENCE
          ? this.sequence()
          : this.mapping();
    this.size += typeof value === "string" ? 1 + Math.floor(value.length / CHARACTERS_PER_VALUE) : 1;
    if (anchor !== undefined) this.anchors.set(anchor, { value, size: this.size + this.aliased - before });
    return value;
  }

  private lineOf(node: number): number {
    let at = node;
    while (at > 0 && this.outline.offsetOf(at) < 0) at--;
    return this.outline.lineAt(this.outline.offsetOf(at));
  }

  private more(): boolean {
    if ((this.outline.events[this.next]?.type ?? EVENT_ID.POP) !== EVENT_ID.POP) return true;
    this.next++;
    return false;
  }

  private alias(name: string, node: number): unknown {
    const anchored = this.anchors.get(name);
    if (!anchored) {
      throw new ValueError(
        'a "*" starts an alias here, and no anchor has that name; put the text in quotes',
        this.lineOf(node),
      );
    }
    this.aliased += anchored.size;
    if (this.aliased > LIMITS.aliasedValues) {
      const message = `its aliases expand to more than the limit of ${count(LIMITS.aliasedValues, "value")}`;
      throw new ValueError(message, this.lineOf(node), "limit");
    }
    return anchored.value;
  }

  private scalar(event: ScalarEvent, node: number): unknown {
    const text = getScalarValue(this.outline.text, event);
    if (event.style !== SCALAR_STYLE.PLAIN) return text;
    if (
      event.tagStart >= 0 &&
      !/^!!(bool|int|float|null)$/.test(this.outline.text.slice(event.tagStart, event.tagEnd))
    ) {
      return text;
    }
    const quoted = text.charCodeAt(0) > 127 ? CURLY.exec(text)?.[1] : undefined;
    if (quoted === undefined) return resolvePlain(text);
    if (!this.sawCurly) {
      this.sawCurly = true;
      const message = this.asWritten
        ? "These curly quotes are part of the text, to kubectl as to Rolegraph. Replace them with straight ones."
        : "Curly quotes were read as straight ones. kubectl takes them as part of the text, so replace them.";
      this.remarks.push({ code: "curly-quotes", severity: "warning", message, line: this.lineOf(node) });
    }
    return this.asWritten ? text : quoted;
  }

  private sequence(): unknown[] {
    const items: unknown[] = [];
    while (this.more()) items.push(this.value());
    return items;
  }

  private mapping(): Record<string, unknown> {
    const record: Record<string, unknown> = {};
    let merged: Set<string> | undefined;
    while (this.more()) {
      const node = this.next;
      const key = this.value();
      if (typeof key === "object" && key !== null)
        throw new ValueError("a list or map stands where a key belongs", this.lineOf(node));
      const name = String(key);
      const value = this.value();
      const event = this.outline.events[node];
      if (name === "<<" && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        for (const [each, inherited] of this.mergedEntries(value, node)) {
          (merged ??= new Set()).add(each);
          put(record, each, inherited);
        }
        continue;
      }
      if (Object.hasOwn(record, name) && !merged?.delete(name)) this.remarks.push(repeatedKey(name, this.lineOf(node)));
      put(record, name, value);
    }
    return record;
  }

  /** In kubectl a merge overrides the keys above it, and the first of several merged maps wins. */
  private mergedEntries(value: unknown, node: number): [string, unknown][] {
    const maps: unknown[] = Array.isArray(value) ? value.toReversed() : [value];
    if (!maps.every(isRecord)) throw new ValueError('"<<" merges a map or a list of maps', this.lineOf(node));
    return maps.flatMap((map) => Object.entries(map));
  }
}

function put(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key === "__proto__") Object.defineProperty(record, key, { value, enumerable: true, configurable: true });
  else record[key] = value;
}

function repeatedKey(key: string, line: number): TextProblem {
  if (key === "metadata") {
    const message =
      'A second "metadata" starts here, and kubectl keeps only the last. If these are two objects, put "---" between them.';
    return { code: "missing-separator", severity: "error", message, line };
  }
  return repeatedKeyAt(line);
}
