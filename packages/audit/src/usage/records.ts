/**
 * Cuts a stream of text into JSON records: one a line behind any prefix, indented over many lines, or the items of a list of any
 * length. A damaged record costs only itself.
 */
import { isRecord } from "@rolegraph/manifests";
import { count } from "@rolegraph/rbac";

export const MAX_RECORD_CHARS = 32_000_000;
/** A line that is still incomplete at this length is scanned as it comes. */
const MAX_WAITING_CHARS = 1_000_000;

/** How much is kept of the fields before a list of records, and of those after it. */
const BESIDE_CHARS = 100_000;

/** Where Kubernetes and the clouds put a list of records. */
export const LIST_KEYS = ["items", "events", "logEvents", "records", "entries", "results", "value"];
const LIST_KEY = new RegExp(String.raw`"(?:${LIST_KEYS.join("|")})"\s*:\s*$`);
/** CloudWatch sends such a list to see that a subscription works. */
const CONTROL_MESSAGE = "CONTROL_MESSAGE";
const CSV_FIELD = /"(\{"".*\})"/;

export interface RecordSink {
  /** True if the sink has taken all that it needs from this line, which is then not parsed. */
  skim(line: string): boolean;
  record(value: unknown, line: number): void;
  damage(cause: string, line: number): void;
  /** An object with a list of `rows` records has ended. `beside` is the JSON of its other fields. */
  wrapper(beside: string, rows: number): void;
}

interface OpenRecord {
  readonly line: number;
  /** Undefined once it is past the limit. */
  text: string | undefined;
  depth: number;
}

export class RecordSplitter {
  private line = 1;
  private waiting = "";
  private isLineStart = true;
  /** The brackets that are open around records. Only what is directly in a list is a record. */
  private readonly around: ("list" | "other")[] = [];
  private open?: OpenRecord;
  /** The outermost object around a list of records. */
  private wrapper?: { readonly depth: number; beside: string; rows: number };
  private quoting: "none" | "string" | "escape" = "none";
  /** What the current line has had outside every bracket. */
  private seen: "nothing" | "text" | "json" = "nothing";

  constructor(private readonly sink: RecordSink) {}

  push(chunk: string): void {
    let at = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", (at = end + 1))) {
      const line = this.waiting + chunk.slice(at, end);
      this.waiting = "";
      if (!this.takeWhole(line)) this.scan(line);
      this.endLine();
    }
    this.waiting += chunk.slice(at);
    if (this.waiting.length < MAX_WAITING_CHARS) return;
    this.scan(this.waiting);
    this.waiting = "";
  }

  end(): void {
    this.push("\n");
    if (this.open ?? this.around.length > 0)
      this.sink.damage("the text ends in the middle of a record or list", this.open?.line ?? this.line - 1);
  }

  /** Nearly every line is one record, and parsing it is several times quicker than scanning it. */
  private takeWhole(line: string): boolean {
    if (!this.isLineStart) return false;
    // Inside an indented record, no line starts like this.
    if (this.open && /^[^\s"}\]]/.test(line)) this.abandon();
    const start = line.indexOf("{");
    // CSV opens with a row of column names.
    if (start < 0) return this.line === 1 && /^[^:[}]*(?:message|log)[^:[}]*$/i.test(line) && line.includes(",");
    if (this.open ?? this.around.length > 0) return false;
    if (this.sink.skim(line)) return true;
    let value: unknown;
    try {
      const csv = line.startsWith('{""', start) ? CSV_FIELD.exec(line)?.[1] : undefined;
      if (csv === undefined && (line[start - 1] === "[" || !line.trimEnd().endsWith("}"))) return false;
      value = JSON.parse(csv?.replaceAll('""', '"') ?? line.slice(start));
    } catch {
      return false;
    }
    const fields = isRecord(value) ? value : {};
    const key = LIST_KEYS.find((each) => Array.isArray(fields[each]));
    if (key !== undefined)
      this.sink.wrapper(JSON.stringify({ ...fields, [key]: undefined }), (fields[key] as unknown[]).length);
    if (fields.messageType !== CONTROL_MESSAGE) this.sink.record(value, this.line);
    return true;
  }

  private scan(text: string): void {
    this.isLineStart = false;
    let from = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at] ?? "";
      const { wrapper } = this;
      if (wrapper && !this.open && this.around.at(-1) === "other" && wrapper.beside.length < 2 * BESIDE_CHARS)
        wrapper.beside += char;
      if (this.quoting !== "none") {
        this.quoting =
          this.quoting === "escape" ? "string" : char === "\\" ? "escape" : char === '"' ? "none" : "string";
      } else if (char === '"' && (this.open ?? this.around.length > 0)) this.quoting = "string";
      else if (!this.open) {
        this.between(char);
        from = at;
      } else if (char === "[" && this.open.depth === 1 && LIST_KEY.test(this.tailOf(text, from, at))) {
        const beside = ((this.open.text ?? "") + text.slice(from, at)).slice(0, BESIDE_CHARS);
        this.wrapper ??= { depth: this.around.length, beside, rows: 0 };
        this.open = undefined;
        this.around.push("other", "list");
      } else if (char === "{" || char === "[") this.open.depth++;
      else if ((char === "}" || char === "]") && --this.open.depth === 0) this.close(text.slice(from, at + 1));
    }
    this.extend(text.slice(from));
  }

  private tailOf(text: string, from: number, at: number): string {
    return (at - from < 40 ? (this.open?.text?.slice(-40) ?? "") : "") + text.slice(Math.max(from, at - 40), at);
  }

  private between(char: string): void {
    const inner = this.around.at(-1) ?? "list";
    const { wrapper } = this;
    // A row of CloudWatch Logs Insights is a list of fields.
    if (wrapper && (char === "{" || char === "[") && inner === "list" && this.around.length === wrapper.depth + 2)
      wrapper.rows++;
    if (char === "{" && inner === "list") this.open = { line: this.line, text: "", depth: 1 };
    else if (char === "{" || char === "[") this.around.push(inner);
    else if ((char === "}" || char === "]") && this.around.length > 0) this.around.pop();
    else if (this.around.length === 0 && this.seen === "nothing" && /[^\s,]/.test(char)) this.seen = "text";
    if (char === "{") this.seen = "json";
    if (!wrapper || this.around.length > wrapper.depth) return;
    this.sink.wrapper(wrapper.beside, wrapper.rows);
    this.wrapper = undefined;
  }

  private extend(part: string): void {
    if (this.open?.text === undefined) return;
    this.open.text = this.open.text.length + part.length > MAX_RECORD_CHARS ? undefined : this.open.text + part;
  }

  private close(last: string): void {
    this.extend(last);
    const { text, line = this.line } = this.open ?? {};
    this.open = undefined;
    if (text === undefined)
      return this.sink.damage(`the record is longer than the limit of ${count(MAX_RECORD_CHARS, "character")}`, line);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return this.sink.damage("the record is not valid JSON", line);
    }
    if (!this.wrapper?.beside.includes(CONTROL_MESSAGE)) this.sink.record(value, line);
  }

  private abandon(): void {
    this.sink.damage("the record is cut off", this.open?.line ?? this.line);
    this.open = undefined;
  }

  private endLine(): void {
    // A JSON string never spans lines.
    if (this.quoting !== "none" && this.open) this.abandon();
    if (this.seen === "text") this.sink.damage("the line holds no JSON", this.line);
    this.quoting = "none";
    this.seen = "nothing";
    this.isLineStart = true;
    this.line++;
  }
}
