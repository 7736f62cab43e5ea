/** Finds the YAML in text that also holds what surrounded it: a terminal, a web page, a chat message. */
import type { TextProblem } from "./document.ts";

/** Consecutive lines that hold one document, with their common indentation removed. */
export interface Segment {
  readonly firstLine: number;
  readonly lines: string[];
}

export const SEPARATOR = /^(?:---|\.\.\.)(?:[ \t]|$)/;
export const FENCE = /^(?:```|~~~)/;
const HELM_SECTION = /^(?:HOOKS|MANIFEST|USER-SUPPLIED VALUES|COMPUTED VALUES):\s*$/;
const PROMPT =
  /^(?:\(\S+\) )?(?:[$%❯➜](?: |$)|PS [^>]*>|[A-Z]:\\[^>]*>|\[?[\w.-]+@[\w.-][^#$%]*[#$%](?: |$)|\w*sh-[\d.]+[#$](?: |$))/;
const COMMAND = /^(?:# cat .*<<|(?:sudo )?(?:kubectl|oc|helm|kustomize|cat|tee|k) )/;
const HEREDOC = /<<-?\s*['"\\]?(\w+)/;
const QUOTE_MARK = /^(?:heredoc|pipe heredoc)?>(?: |$)/;
const KEY = /^[^\s:#][^\s:]*[ \t]*:(?:[ \t]|$)|^["'“]/;
/** The commonest line by far, and none of the other kinds. */
const PLAIN_FIELD = /^[a-z][A-Za-z]*:(?: |$)/;
const STRUCTURE = /^(?:-(?:[ \t]|$)|[[\]{}&*%?])/;
const OBJECT_START = /^(?:apiVersion|kind)[ \t]*:/;
/** Output whose own message says more than "skipped". */
const KNOWN_OUTPUT = /^(?:Name:|NAME[: ]|Kind:|ApiVersion:)/;

export function segmentsOf(text: string, report: (remark: TextProblem) => void): Segment[] {
  const lines = repairTypography(text).split("\n");
  const segments: Segment[] = [];
  let open: { segment: Segment; indent: number } | undefined;
  let heredocEnd: string | undefined;
  let sawHelmSection = false;
  let inHelmNotes = false;
  let lastSkipped = -2;

  const skip = (index: number, message: string): void => {
    if (lastSkipped < segments.length) report({ code: "skipped-text", severity: "note", message, line: index + 1 });
    lastSkipped = segments.length;
  };

  for (let index = 0; index < lines.length; index++) {
    let line = lines[index] ?? "";
    if (line.startsWith(">") || heredocEnd !== undefined) lines[index] = line = line.replace(QUOTE_MARK, "");
    const indent = indentOf(line);
    if (open && (indent > open.indent || indent === line.length)) {
      open.segment.lines.push(line.slice(open.indent));
      continue;
    }
    const content = line.slice(indent);
    if (inHelmNotes && !(indent === 0 && (PROMPT.test(content) || content.startsWith("NAME: ")))) {
      if (OBJECT_START.test(content))
        skip(index, "This is in the NOTES of Helm's output, which Helm does not apply, and was skipped.");
      continue;
    }
    inHelmNotes = false;

    if (open && indent === open.indent && PLAIN_FIELD.test(content)) open.segment.lines.push(content);
    else if (SEPARATOR.test(content)) {
      // Joining the lines drops the last line end, and a scalar that keeps its empty lines would lack one.
      if (open?.segment.lines.at(-1) === "" && open.segment.lines.some((each) => /[|>]\d?\+/.test(each)))
        open.segment.lines.push("");
      const rest = content.slice(3).trim();
      open = undefined;
      if (/^[{[]/.test(rest))
        segments.push((open = { segment: { firstLine: index + 1, lines: [rest] }, indent }).segment);
    } else if (content.trimEnd() === heredocEnd) {
      open = heredocEnd = undefined;
    } else if (PROMPT.test(content) || COMMAND.test(content)) {
      heredocEnd = HEREDOC.exec(content)?.[1];
      open = undefined;
    } else if (FENCE.test(content) || HELM_SECTION.test(content) || content.trimEnd() === "NOTES:") {
      inHelmNotes = sawHelmSection && content.startsWith("NOTES");
      sawHelmSection ||= HELM_SECTION.test(content);
      open = undefined;
    } else if (content === "" || content.startsWith("#") || /^%(?:YAML|TAG) /.test(content)) {
      open?.segment.lines.push(content);
    } else if (open ? endsDocument(lines, index, open.segment) : isTitle(lines, index)) {
      open = undefined;
      skip(index, "This text is not a manifest and was skipped.");
    } else if (open) {
      // A line left of the first one shows that the block was not indented as a whole, only its first line.
      if (indent < open.indent) open.indent = indent;
      open.segment.lines.push(content);
    } else {
      open = { segment: { firstLine: index + 1, lines: [content] }, indent: blockIndent(lines, index) };
      segments.push(open.segment);
    }
  }
  return segments;
}

/** In quotes or between two letters such a space carries no structure, and may be part of a user's name. */
const TEXT_OR_ODD_SPACE =
  /"(?:[^"\\\n]|\\.){0,256}"|\p{L}[\u00A0\u2000-\u200A\u202F\u3000](?=\p{L})|[\u00A0\u2000-\u200A\u202F\u3000]/gu;

/** Undoes what web pages and word processors do to the spaces and dashes that carry YAML's structure. */
export function repairTypography(text: string): string {
  if (!/[\u00A0\u2000-\u2014\u202F\u3000]/.test(text)) return text;
  return text
    .replace(TEXT_OR_ODD_SPACE, (found) => (found.length > 1 ? found : " "))
    .replace(/^([ \t]*)[–—](?=[ \t])/gm, "$1-")
    .replace(/^(?:—-?|–-|–—|—–)[ \t]*$/gm, "---");
}

function indentOf(line: string): number {
  let indent = 0;
  for (let code = line.charCodeAt(0); code === 32 || code === 9; code = line.charCodeAt(indent)) indent++;
  return indent;
}

/** The next line with content, looked for only nearby so that long runs of prose stay cheap. */
function nextContent(lines: readonly string[], index: number): string | undefined {
  return lines.slice(index + 1, index + 40).find((line) => !/^\s*(?:#|$)/.test(line));
}

/** Selecting a block by mouse often misses the indentation of its first line. */
function blockIndent(lines: readonly string[], index: number): number {
  const [first, second = ""] = [lines[index] ?? "", nextContent(lines, index)];
  const lostIndent = /^\s*(?:apiVersion|kind): *[\w"']/.test(first) && /^\s*(?:apiVersion|kind|metadata):/.test(second);
  return lostIndent ? Math.max(indentOf(first), indentOf(second)) : indentOf(first);
}

function isProse(content: string): boolean {
  return !KEY.test(content) && !STRUCTURE.test(content);
}

function isTitle(lines: readonly string[], index: number): boolean {
  const content = (lines[index] ?? "").trim();
  if (KNOWN_OUTPUT.test(content)) return false;
  if (isProse(content) || /^\*\*|^\* /.test(content)) return true;
  // "Example:" and "role.yaml:" are valid keys, but no manifest has such a field.
  return /^(?:[A-Z]|\S+\.(?:ya?ml|json):$)/.test(content) && OBJECT_START.test(nextContent(lines, index)?.trim() ?? "");
}

/** Prose ends a document only if the document does not go on after it. Otherwise it is a syntax error to report. */
function endsDocument(lines: readonly string[], index: number, segment: Segment): boolean {
  const line = lines[index] ?? "";
  if (!isProse(line.trim()) || KNOWN_OUTPUT.test(segment.lines[0] ?? "")) return false;
  const flow = /^[[{]/.test(segment.lines[0] ?? "");
  if (flow) return /^[\]}]|^[[{].*[\]}]$/.test(segment.lines.findLast((each) => each.trim() !== "")?.trimEnd() ?? "");
  // One lower-case word is more likely a key that lost its colon, or the end of a truncated file.
  if (/^\s*[a-z]\w*\s*$/.test(line)) return false;
  const next = nextContent(lines, index)?.trim();
  if (next === undefined || SEPARATOR.test(next) || PROMPT.test(next) || isProse(next)) return true;
  return OBJECT_START.test(next) && segment.lines.some((each) => each.startsWith(next.slice(0, 4)));
}
