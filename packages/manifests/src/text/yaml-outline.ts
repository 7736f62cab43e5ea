import { EVENT_ID, getScalarValue, type Event } from "js-yaml";
import { lineFinder, type Entry, type Outline } from "./document.ts";

/** The syntax of parsed YAML. A node is the index of its first event. */
export class YamlOutline implements Outline {
  readonly lineAt: (offset: number) => number;

  constructor(
    readonly text: string,
    readonly events: readonly Event[],
    firstLine: number,
  ) {
    this.lineAt = lineFinder(text, firstLine);
  }

  /** -1 for an empty value, which has no text. */
  offsetOf(node: number): number {
    const event = this.events[node];
    switch (event?.type) {
      case EVENT_ID.SCALAR:
        return event.valueStart;
      case EVENT_ID.ALIAS:
        return event.anchorStart;
      case EVENT_ID.MAPPING:
      case EVENT_ID.SEQUENCE:
        return event.start;
      default:
        return -1;
    }
  }

  /** The node that follows this one and all within it. */
  after(node: number): number {
    let [next, depth] = [node, 0];
    do {
      const type = this.events[next++]?.type ?? EVENT_ID.POP;
      if (type === EVENT_ID.POP) depth--;
      else if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
    } while (depth > 0);
    return next;
  }

  entries(node: number): Map<string | number, Entry> {
    const entries = new Map<string | number, Entry>();
    const type = this.events[node]?.type;
    if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) return entries;
    for (let at = node + 1, event = this.events[at]; event && event.type !== EVENT_ID.POP; event = this.events[at]) {
      const offset = Math.max(this.offsetOf(at), this.offsetOf(node));
      if (type === EVENT_ID.SEQUENCE) entries.set(entries.size, { node: at, offset });
      else {
        at = this.after(at);
        if (event.type === EVENT_ID.SCALAR) entries.set(getScalarValue(this.text, event), { node: at, offset });
      }
      at = this.after(at);
    }
    return entries;
  }
}
