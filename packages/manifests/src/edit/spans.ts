/** Where the parts of parsed YAML begin and end in its text. */
import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE } from "js-yaml";
import type { FieldPath } from "../text/document.ts";
import type { YamlOutline } from "../text/yaml-outline.ts";

export interface Span {
  readonly from: number;
  readonly to: number;
}

/** A key with its value, or an item of a list without its dash. */
export interface TextPart extends Span {
  readonly node: number;
  readonly value: Span;
  /** The part stands between brackets. */
  readonly inFlow: boolean;
  readonly previous?: Span;
  readonly next?: Span;
}

export function isFlow({ events }: YamlOutline, node: number): boolean {
  const event = events[node];
  return (
    (event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE) && event.style === COLLECTION_STYLE.FLOW
  );
}

/** The span includes quotes or brackets. An empty value is an empty span at `fallback`. */
export function spanOf(outline: YamlOutline, node: number, fallback = 0): Span {
  const event = outline.events[node];
  if (event?.type === EVENT_ID.ALIAS) return { from: event.anchorStart - 1, to: event.anchorEnd };
  if (event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
    const quote = Number(event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED);
    return { from: event.valueStart - quote, to: event.valueEnd + quote };
  }
  if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return { from: fallback, to: fallback };
  const end = [...partsOf(outline, node).values()].at(-1)?.to ?? event.start + 1;
  const closing = isFlow(outline, node) ? /^(?:[\s,]|#.*\n)*[\]}]/.exec(outline.text.slice(end))?.[0] : undefined;
  return { from: event.start, to: end + (closing?.length ?? 0) };
}

function partsOf(outline: YamlOutline, parent: number): Map<string | number, TextPart> {
  const inFlow = isFlow(outline, parent);
  const parts = [...outline.entries(parent)].map(([key, { node }]): [string | number, TextPart] => {
    const name = typeof key === "string" ? spanOf(outline, node - 1) : undefined;
    const value = spanOf(outline, node, name && outline.text.indexOf(":", name.to) + 1);
    return [key, { from: (name ?? value).from, to: value.to, node, value, inFlow }];
  });
  return new Map(
    parts.map(([key, part], at) => [key, { ...part, previous: parts[at - 1]?.[1], next: parts[at + 1]?.[1] }]),
  );
}

/** Undefined where the path is not spelled out, as behind an alias. */
export function partAt(outline: YamlOutline, root: number, path: FieldPath): TextPart | undefined {
  const parent = path
    .slice(0, -1)
    .reduce<number | undefined>(
      (node, key) => (node === undefined ? node : outline.entries(node).get(key)?.node),
      root,
    );
  return parent === undefined ? undefined : partsOf(outline, parent).get(path.at(-1) ?? "");
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}
