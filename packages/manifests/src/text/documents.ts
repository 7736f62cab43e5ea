import { partAsWritten } from "./as-written.ts";
import { normalize, withoutControls } from "./decode.ts";
import type { Document, TextProblem } from "./document.ts";
import { isGitPatch, manifestsInPatch } from "./git-patch.ts";
import { piecesOfList } from "./json-list.ts";
import { jsonDocuments } from "./json.ts";
import { type Segment, segmentsOf } from "./segments.ts";
import { parseTogether, parseYaml } from "./yaml.ts";

const MANIFEST_KEY = /(?:^|[\s{,"'“])(?:apiVersion|kind|rules|subjects|roleRef|verbs|aggregationRule)["'”]?\s*:/;

const BATCH_LINES = 4000;

const HELM: Omit<TextProblem, "line"> = {
  code: "helm-template",
  severity: "error",
  message:
    "This is an unrendered Helm template. Render it first: helm template RELEASE CHART, or the command's --render",
};
const TEMPLATE = {
  ...HELM,
  message:
    "This is a template, with {{ … }} where a key or value should be. Render it first, with the tool that it is for.",
};
const HELM_SIGN = /\{\{.*?(?:\.(?:Values|Release|Chart|Capabilities|Files)\b|\b(?:include|toYaml|nindent) )/;
const ZERO_WIDTH: Omit<TextProblem, "line"> = {
  code: "zero-width-space",
  severity: "note",
  message: "Zero-width spaces were dropped, the first on this line. kubectl takes them as part of the text.",
};
const DESCRIBE: Omit<TextProblem, "line"> = {
  code: "kubectl-output",
  severity: "error",
  message:
    "This is what kubectl describe or a kubectl table shows, which leaves fields out. " +
    "Use: kubectl get clusterroles,clusterrolebindings,roles,rolebindings -A -o yaml",
};

/** Every YAML or JSON document in the text. A broken one is reported and does not stop the others. */
export function* documentsOf(
  raw: string,
  report: (remark: TextProblem) => void,
  inPieces = false,
): Generator<Document> {
  const normal = normalize(raw);
  const pieces = inPieces && normal === raw ? piecesOfList(raw) : undefined;
  if (pieces) return yield* pieces;
  // Valid JSON is taken as it is: there, an invisible character is part of a name.
  const intact =
    normal === raw ? undefined : jsonDocuments(raw.replace(/^\uFEFF/, "").replace(/\r{1,2}\n|\r/g, "\n"), 1);
  const json = intact ?? jsonDocuments(normal, 1);
  if (json) return yield* json;

  const text = withoutControls(raw).replace(/^\uFEFF/, "");
  const { intact: written, rest } = partAsWritten(isGitPatch(normal) ? manifestsInPatch(text, report) : text);
  const repaired = repairedDocuments(rest, report);
  yield* written.length === 0
    ? repaired
    : [...written.map(({ document }) => document), ...repaired].sort((a, b) => a.place.line - b.place.line);
}

function* repairedDocuments(text: string, report: (remark: TextProblem) => void): Generator<Document> {
  const invisible = text.indexOf("\u200B");
  if (invisible >= 0) report({ ...ZERO_WIDTH, line: text.slice(0, invisible).split("\n").length });

  let sawTemplate = false;
  const once = (remark: TextProblem): void => {
    if (remark.code !== HELM.code) report(remark);
    else if (!sawTemplate) report(HELM_SIGN.test(text) ? remark : { ...remark, ...TEMPLATE });
    sawTemplate ||= remark.code === HELM.code;
  };
  for (const batch of batchesOf(segmentsOf(normalize(text), report))) {
    yield* (batch.length > 1 && parseTogether(batch)) || eachOf(batch, once);
  }
}

function* eachOf(segments: readonly Segment[], report: (remark: TextProblem) => void): Generator<Document> {
  for (const segment of segments) yield* documentsIn(segment, report);
}

/** Runs of plain YAML documents with a line between each two, where a separator can go. */
function* batchesOf(segments: readonly Segment[]): Generator<Segment[]> {
  const batch: Segment[] = [];
  for (const segment of segments) {
    const [first, last] = [batch[0], batch.at(-1)];
    const isPlain = !/^[[{]/.test(segment.lines[0] ?? "") && !isKubectlOutput(segment.lines);
    const follows =
      first &&
      last &&
      segment.firstLine > last.firstLine + last.lines.length &&
      segment.firstLine - first.firstLine < BATCH_LINES;
    if (last && !(isPlain && follows)) yield batch.splice(0);
    batch.push(segment);
    if (!isPlain) yield batch.splice(0);
  }
  yield batch;
}

function documentsIn({ lines, firstLine }: Segment, report: (remark: TextProblem) => void): Document[] {
  if (isKubectlOutput(lines)) {
    report({ ...DESCRIBE, line: firstLine });
    return [];
  }
  const json = /^[[{]/.test(lines[0] ?? "") ? jsonDocuments(lines.join("\n"), firstLine) : undefined;
  if (json) return json;
  const parsed = parseYaml(lines, firstLine);
  if ("documents" in parsed) return parsed.documents;

  const records = lines.filter((line) => line.trim() !== "");
  if (records.length > 1 && records.filter((line) => /^\{".*\}\s*$/.test(line)).length * 2 >= records.length) {
    return lines.flatMap((line, index) => documentsIn({ lines: [line], firstLine: firstLine + index }, report));
  }
  const { failure } = parsed;
  const action = lines.findIndex(hasTemplateAction);
  if (action >= 0) report({ ...HELM, line: firstLine + action });
  else if (failure.code === "limit" || lines.some((line) => MANIFEST_KEY.test(line))) {
    report({ ...failure, message: `This document was left out: ${failure.message}.` });
  } else {
    const message = `This text is not a manifest and was skipped (${failure.message}).`;
    report({ code: "skipped-text", severity: "note", message, line: failure.line });
  }
  return [];
}

/** `{{` where a key or value starts. Inside a string it is only text. */
function hasTemplateAction(line: string): boolean {
  return /^\s*(?:- )?(?:[^\s"'#]+: +(?:\[\s*|"(?=\{\{[^}]*"))?)?\{\{/.test(line);
}

function isKubectlOutput(lines: readonly string[]): boolean {
  const [first = ""] = lines;
  if (/^NAME(?:SPACE)? {2,}[A-Z]/.test(first)) return true;
  return first.startsWith("Name:") && lines.some((line) => /^(?:PolicyRule|Labels|Subjects|Role):/.test(line));
}
