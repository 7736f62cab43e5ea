import { EVENT_ID, getScalarValue, parseEvents, YAMLException } from "js-yaml";
import { LIMITS } from "../limits.ts";
import type { Document, TextProblem } from "./document.ts";
import type { Segment } from "./segments.ts";
import { YamlOutline } from "./yaml-outline.ts";
import { buildDocuments, ValueError } from "./yaml-values.ts";

export type Parsed =
  | { readonly documents: Document[]; readonly outline: YamlOutline }
  | { readonly failure: TextProblem };

/** The parser counts block and flow levels differently, so it only guards its stack, and the values are measured afterwards. */
const PARSER_DEPTH = LIMITS.nesting + 5;
const TAB_WIDTHS = [2, 4, 8];
/** How much text may be parsed again while lines that only kubectl accepts are mended one at a time. */
const REPARSE_BUDGET = 20_000_000;

/** Parses one stretch of YAML. Every repair changes only the start of lines, so places stay true. `asWritten` keeps curly quotes. */
export function parseYaml(lines: readonly string[], firstLine: number, asWritten = false): Parsed {
  const parsed = attempt(lines, firstLine, REPARSE_BUDGET, asWritten);
  if (!("failure" in parsed) || !lines.some((line) => /^[ -]*\t/.test(line))) return parsed;

  const readings = TAB_WIDTHS.map((width) =>
    attempt(
      lines.map((line) => expandTabs(line, width)),
      firstLine,
      REPARSE_BUDGET,
      asWritten,
    ),
  );
  const valid = readings.filter((reading) => "documents" in reading);
  const meanings = new Set(valid.map(({ outline }) => meaningOf(outline)));
  const line = firstLine + lines.findIndex((each) => /^[ -]*\t/.test(each));
  const [reading] = valid;
  if (!reading) return readings[0] ?? parsed;
  if (meanings.size > 1) {
    const message = "it is indented with tabs and spaces, and its meaning depends on the width of a tab; use spaces";
    return { failure: { code: "syntax", severity: "error", message, line } };
  }
  const message = "Tabs were read as indentation. kubectl refuses them, so replace them with spaces.";
  const remark: TextProblem = { code: "tabs", severity: "warning", message, line };
  const documents = reading.documents.map((document) => ({ ...document, remarks: [remark, ...document.remarks] }));
  return { ...reading, documents };
}

/**
 * The documents of many segments from one run of the parser, which costs far more to start than a small document does
 * to read. Undefined if any of them is broken or needs a repair.
 */
export function parseTogether(segments: readonly Segment[]): Document[] | undefined {
  const firstLine = segments[0]?.firstLine ?? 1;
  const lines: string[] = [];
  for (const segment of segments) {
    if (lines.length > 0) lines.push("---");
    while (firstLine + lines.length < segment.firstLine) lines.push("");
    for (const line of segment.lines) lines.push(line);
  }
  const parsed = attempt(lines, firstLine, 0);
  return "documents" in parsed && parsed.documents.length === segments.length ? parsed.documents : undefined;
}

/** From the syntax, because the values may be far larger and deeper once aliases are followed. */
function meaningOf({ text, events }: YamlOutline): string {
  return JSON.stringify(
    events.map((event) => (event.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : event.type)),
  );
}

function expandTabs(line: string, width: number): string {
  return line.replace(/^[ \t]*(?:-[ \t]+)*/, (indent) =>
    Array.from(indent).reduce(
      (out, char) => out + (char === "\t" ? " ".repeat(width - (out.length % width)) : char),
      "",
    ),
  );
}

function attempt(given: readonly string[], firstLine: number, budget: number, asWritten = false): Parsed {
  let lines = given;
  for (let spent = 0; ;) {
    const text = lines.join("\n");
    try {
      const outline = new YamlOutline(text, parseEvents(text, { maxDepth: PARSER_DEPTH }), firstLine);
      return { documents: buildDocuments(outline, asWritten), outline };
    } catch (error) {
      if (error instanceof ValueError) {
        return { failure: { code: error.code, severity: "error", message: error.message, line: error.line } };
      }
      if (!(error instanceof YAMLException)) throw error;
      const index = Math.min(error.mark?.line ?? 0, lines.length - 1);
      spent += text.length + 10_000;
      // kubectl lets a bracketed list or a quoted text go on at any indentation.
      const mended = error.reason === "deficient indentation" && spent < budget ? indentLine(lines, index) : undefined;
      if (!mended) return { failure: describe(error.reason, firstLine + index) };
      lines = mended;
    }
  }
}

function indentLine(lines: readonly string[], index: number): string[] | undefined {
  const indent = " ".repeat(LIMITS.nesting * 4);
  const line = lines[index] ?? "";
  // A line that starts a key or an item more likely follows a bracket that was never closed.
  if (line.trim() === "" || line.startsWith(indent) || /^ *(- |[\w.-]+:( |$)(?!.*,$))/.test(line)) return undefined;
  return lines.with(index, indent + line);
}

function describe(reason: string, line: number): TextProblem {
  if (/nesting|depth/i.test(reason)) {
    return {
      code: "limit",
      severity: "error",
      message: `it nests deeper than the limit of ${LIMITS.nesting} levels`,
      line,
    };
  }
  const message = reason.startsWith("name of an alias")
    ? 'a bare "*" starts an alias; put it in quotes'
    : reason === "deficient indentation"
      ? "a bracket or quote above this line is never closed"
      : // Some reasons go on to quote the text, which may be secret.
        reason.replace(/(: | ["<!]).*/s, "");
  return { code: "syntax", severity: "error", message, line };
}
