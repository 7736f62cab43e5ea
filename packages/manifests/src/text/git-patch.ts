import type { TextProblem } from "./document.ts";

const HUNK = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

export function isGitPatch(text: string): boolean {
  return text.includes("\n@@ -") && /^--- .*\n\+\+\+ .*\n@@ -\d/m.test(text);
}

/** The patch with every line blanked except those of the manifests that it adds whole. */
export function manifestsInPatch(text: string, report: (remark: TextProblem) => void): string {
  const lines = text.split("\n");
  const kept = lines.map(() => "---");
  let file = "";
  let reported: string | undefined;
  let used = false;
  let beside: number | undefined;

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const named = /^(?:---|\+\+\+) "?(?:[ab]\/)?([^\t"]*)/.exec(line)?.[1];
    if (named !== undefined && named !== "/dev/null") file = named;
    const header = HUNK.exec(line);
    if (line.startsWith("kind:")) beside ??= index;
    if (!header) continue;

    const [, removed = "1", start = "", added = "1"] = header;
    const { end, complete } = endOfHunk(lines, index + 1, Number(removed), Number(added));
    if (/\.(?:ya?ml|json)$/i.test(file)) {
      for (const { from, to, bounded } of documentsInHunk(lines, index + 1, end, Number(start) <= 1)) {
        const part = lines.slice(from, to).filter((each) => !/^(?:\\|.?\s*(?:#|$))/.test(each));
        if (bounded && (complete || to < end) && part.every((each) => each.startsWith("+"))) {
          used = true;
          for (let at = from; at < to; at++) kept[at] = lines[at]?.startsWith("+") ? (lines[at] ?? "").slice(1) : "";
        } else if (reported !== file && part.some((each) => /^[+-]/.test(each))) {
          reported = file;
          const message = `The patch changes or removes part of ${file}, which cannot be used without the rest. Apply the patch and give the whole file.`;
          report({ code: "partial-patch", severity: "error", message, line: from + 1 });
        }
      }
    }
    index = end - 1;
  }
  if (beside !== undefined) {
    const message = "This manifest stands beside a patch and was left out. Give the two as separate files.";
    report({ code: "partial-patch", severity: "error", message, line: beside + 1 });
  } else if (!used && reported === undefined) {
    report({ code: "skipped-text", severity: "note", message: "This patch adds no manifest.", line: 1 });
  }
  return kept.join("\n");
}

function endOfHunk(
  lines: readonly string[],
  from: number,
  removed: number,
  added: number,
): { end: number; complete: boolean } {
  let [at, old, fresh] = [from, removed, added];
  for (; at < lines.length && (old > 0 || fresh > 0); at++) {
    const mark = lines[at]?.[0];
    if (mark !== "+" && mark !== "\\") old--;
    if (mark !== "-" && mark !== "\\") fresh--;
  }
  return { end: at, complete: fresh <= 0 };
}

/** The hunk cut at document separators. A part is bounded if its start and its end are both in view. */
function documentsInHunk(
  lines: readonly string[],
  from: number,
  to: number,
  atFileStart: boolean,
): { from: number; to: number; bounded: boolean }[] {
  const parts = [];
  let [start, opened] = [from, atFileStart];
  for (let at = from; at < to; at++) {
    if (!/^[+ ]---\s*$/.test(lines[at] ?? "")) continue;
    parts.push({ from: start, to: at, bounded: opened });
    [start, opened] = [at + 1, true];
  }
  // git ends a hunk with unchanged lines unless the file ends there.
  const hasContext = lines.slice(from, to).some((line) => line.startsWith(" "));
  const atFileEnd = Boolean(lines[to - 1]?.startsWith("+")) && (hasContext || /^@@ -0,0 /.test(lines[from - 1] ?? ""));
  return [...parts, { from: start, to, bounded: opened && atFileEnd }];
}
