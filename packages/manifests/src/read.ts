import { compareText, count, type Problem } from "@rolegraph/rbac";
import { assemble } from "./collect/assemble.ts";
import { Inventory } from "./collect/inventory.ts";
import { ObjectGaps } from "./collect/object-gaps.ts";
import { Collector } from "./collector.ts";
import type { FoundGap } from "./gaps.ts";
import { LIMITS, nestsTooDeeply } from "./limits.ts";
import type { KindCount, ManifestFile, Manifests, Surroundings } from "./manifests.ts";
import { isSnapshotFile, parseSnapshotFile, SnapshotError, type SnapshotFile } from "./snapshot-file.ts";
import { canonicalJson } from "./text/canonical.ts";
import type { Document, TextProblem } from "./text/document.ts";
import { documentsOf } from "./text/documents.ts";
import { NotInPieces } from "./text/json-list.ts";

const UNREADABLE = {
  code: "encoding",
  severity: "error",
  message: "This file was left out: it is not UTF-8 text. Save the file as UTF-8.",
} as const;

const ENCRYPTED = {
  ...UNREADABLE,
  message:
    "This file was left out: git-crypt has encrypted it. Run git-crypt unlock, or ignore its path in rolegraph.yaml.",
} as const;

const REPLACED = {
  code: "encoding",
  severity: "warning",
  message:
    "A name here has a character that is not UTF-8. kubectl reads it as U+FFFD, and so does Rolegraph, so the name is not the one that was meant. Save the file as UTF-8.",
} as const;

/**
 * Reads whatever the files hold. It never throws for bad input: that is reported in `objects.problems`.
 *
 * @example readManifests([{ name: "rbac.yaml", text }], "default").objects.roles
 */
export function readManifests(
  files: Iterable<ManifestFile>,
  defaultNamespace?: string,
  around: Surroundings = {},
): Manifests {
  const all = [...files];
  try {
    return readAll(all, defaultNamespace, around, true);
  } catch (error) {
    if (error instanceof NotInPieces) return readAll(all, defaultNamespace, around, false);
    throw error;
  }
}

function readAll(
  files: readonly ManifestFile[],
  defaultNamespace: string | undefined,
  around: Surroundings,
  inPieces: boolean,
): Manifests {
  const inventory = new Inventory();
  const objectGaps = new ObjectGaps(defaultNamespace ?? "default");
  const collector = new Collector(inventory, objectGaps, defaultNamespace, around.planSide, around.operators);
  // Shared, since many small documents that each stay under the limit would otherwise add up to hours of work.
  let aliasAllowance: number = LIMITS.aliasedValues;
  let base: SnapshotFile | undefined;

  const documentsIn = (text: string, report: (problem: TextProblem) => void): Iterable<Document> => {
    if (!around.parsed?.isKept(text)) return documentsOf(text, report, inPieces);
    const { documents, problems } = around.parsed.of(text);
    problems.forEach(report);
    return documents;
  };

  const readFile = ({ name: file, text, lines, objects, via }: ManifestFile): void => {
    const lineAt = (line: number): number => (lines && !objects ? (lines[line - 1] ?? 1) : line);
    const report = ({ line, ...remark }: TextProblem): void =>
      void inventory.problems.push({ ...remark, source: { file, line: lineAt(line) } });
    aliasAllowance += text.length;
    const firstPart = inventory.definitions.length;
    if (text.startsWith("\0GITCRYPT\0")) return report({ ...ENCRYPTED, line: 1 });
    if (text.includes("\0")) return report({ ...UNREADABLE, line: 1 });
    for (const { value, place, remarks, aliased = 0, isPiece } of objects ?? documentsIn(text, report)) {
      if (aliased > aliasAllowance) {
        const message = "This document was left out: with those before it, its aliases expand beyond the limit.";
        report({ code: "limit", severity: "error", message, line: place.line });
        continue;
      }
      aliasAllowance -= aliased;
      if (!isPiece && nestsTooDeeply(value)) {
        const message = `This document was left out: it nests deeper than the limit of ${LIMITS.nesting} levels.`;
        report({ code: "limit", severity: "error", message, line: place.line });
        continue;
      }
      if (isSnapshotFile(value)) {
        try {
          if (base)
            throw new SnapshotError(
              "Another snapshot came before it, and only one can be the base. The command's --all-contexts asks each.",
            );
          base = parseSnapshotFile(value);
        } catch (error) {
          if (!(error instanceof SnapshotError)) throw error;
          report({
            code: "snapshot",
            severity: "error",
            message: `This snapshot was left out. ${error.message}`,
            line: place.line,
          });
        }
        continue;
      }
      const before = collector.relevant;
      collector.add(value, { file, via, isPiece, place: lines && !objects ? place.renumbered(lineAt) : place });
      const matters = collector.relevant > before;
      for (const remark of remarks) if (matters || remark.severity === "error") report(remark);
    }
    // A byte that could not be decoded matters only where it changes a name or a rule.
    if (
      text.includes("\uFFFD") &&
      JSON.stringify(inventory.definitions.slice(firstPart).map(({ part }) => part)).includes("\uFFFD")
    )
      report({ ...REPLACED, line: text.split("\n").findIndex((line) => /^[^#]*\uFFFD/.test(line)) + 1 || 1 });
  };

  const withoutObjects = new Set(files.map(({ name }) => name));
  for (const file of files) {
    const { name, text, root = name, via, isSpare, contexts } = file;
    const [problemCount, objectCount, earlierBase] = [inventory.problems.length, inventory.objectCount, base];
    inventory.origin = { root, isBuild: file.lines !== undefined, deployer: via?.name, isSpare, contexts };
    objectGaps.startFile(file);
    readFile(file);
    const problems = inventory.problems.slice(problemCount);
    if (inventory.objectCount > objectCount || base !== earlierBase || problems.some(dropsInput))
      withoutObjects.delete(name);
    const hiding = problems.filter(hidesInput);
    if (hiding.length > 0)
      inventory.gaps.push(gapOfProblems(hiding, root, text || canonicalJson(file.objects?.map(({ value }) => value))));
  }
  const valueFiles = files.filter(({ name }) => withoutObjects.has(name));
  for (const gap of objectGaps.gaps(inventory.definitions, valueFiles)) inventory.gaps.push(gap);
  return {
    ...assemble(inventory, around, files, withoutObjects),
    annotations: inventory.annotations,
    definitions: inventory.definitions,
    deletions: inventory.deletions,
    folder: around.folder,
    base,
    read: counts(inventory.read),
    ignored: counts(inventory.ignored),
  };
}

function gapOfProblems(problems: readonly Problem[], root: string, content: string): FoundGap {
  const isUnbuilt = problems.every(({ code }) => code === "kustomize");
  return {
    type: "unreadable",
    root,
    source: problems[0]?.source ?? { file: root, line: 1 },
    reason: isUnbuilt ? "kustomize has yet to build it" : `the text has ${count(problems.length, "error")}`,
    hint: isUnbuilt ? "Add --render." : "Mend the file, or ignore its path in rolegraph.yaml.",
    content,
  };
}

function counts(byKind: ReadonlyMap<string, number>): KindCount[] {
  return [...byKind]
    .map(([kind, count]) => ({ kind, count }))
    .sort((a, b) => b.count - a.count || compareText(a.kind, b.kind));
}

const ANALYSED_ANYWAY = new Set(["unknown-field", "removed-api-version"]);

/** Whether part of the input is missing from the answers because of this problem. */
export function dropsInput({ severity, code }: Problem): boolean {
  return severity === "error" && !ANALYSED_ANYWAY.has(code);
}

/** Whether this problem hides something that a cluster might hold. An object that the API server refuses is in no cluster. */
export function hidesInput(problem: Problem): boolean {
  return dropsInput(problem) && !(problem.code === "invalid-object" && problem.field?.path.length);
}
