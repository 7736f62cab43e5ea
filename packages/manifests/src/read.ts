import { compareText, type Labels, type ObjectRef, type Problem, type Snapshot } from "@rolegraph/rbac";
import { Inventory } from "./collect/inventory.ts";
import { Collector } from "./collector.ts";
import { LIMITS, nestsTooDeeply } from "./limits.ts";
import { snapshotOf } from "./objects/snapshot-part.ts";
import { isSnapshotFile, parseSnapshotFile, SnapshotError, type SnapshotFile } from "./snapshot-file.ts";
import type { TextProblem } from "./text/document.ts";
import { documentsOf } from "./text/documents.ts";
import { NotInPieces } from "./text/json-list.ts";

const UNREADABLE = {
  code: "encoding",
  severity: "error",
  message: "This file was left out: it is not UTF-8 text. Save the file as UTF-8.",
} as const;

const REPLACED = {
  code: "encoding",
  severity: "warning",
  message:
    "A name here has a character that is not UTF-8. kubectl reads it as U+FFFD, and so does Rolegraph, so the name is not the one that was meant. Save the file as UTF-8.",
} as const;

export interface ManifestFile {
  readonly name: string;
  readonly text: string;
  /** For a text that a tool built from the file `name`: the line in that file of each line of the text. */
  readonly lines?: readonly number[];
}

export interface KindCount {
  readonly kind: string;
  readonly count: number;
}

export interface Manifests {
  /** The objects alone, with nothing under them. */
  readonly objects: Snapshot;
  /** The roles and bindings, in the order of the files. */
  readonly order: readonly ObjectRef[];
  /** The roles' annotations, by key. They may hold anything, so no snapshot keeps them. */
  readonly annotations: ReadonlyMap<string, Labels>;
  /** A snapshot file that was among the input. */
  readonly base?: SnapshotFile;
  readonly read: readonly KindCount[];
  readonly ignored: readonly KindCount[];
}

/**
 * Reads whatever the files hold. It never throws for bad input: that is reported in `objects.problems`.
 *
 * @example readManifests([{ name: "rbac.yaml", text }], "default").objects.roles
 */
export function readManifests(files: Iterable<ManifestFile>, defaultNamespace = "default"): Manifests {
  const all = [...files];
  try {
    return readAll(all, defaultNamespace, true);
  } catch (error) {
    if (error instanceof NotInPieces) return readAll(all, defaultNamespace, false);
    throw error;
  }
}

function readAll(files: readonly ManifestFile[], defaultNamespace: string, inPieces: boolean): Manifests {
  const inventory = new Inventory();
  const collector = new Collector(inventory, defaultNamespace);
  // Shared, since many small documents that each stay under the limit would otherwise add up to hours of work.
  let aliasAllowance: number = LIMITS.aliasedValues;
  let base: SnapshotFile | undefined;

  for (const { name: file, text, lines } of files) {
    const lineAt = (line: number): number => (lines ? (lines[line - 1] ?? 1) : line);
    const report = ({ line, ...remark }: TextProblem): void =>
      void inventory.problems.push({ ...remark, source: { file, line: lineAt(line) } });
    aliasAllowance += text.length;
    const firstPart = inventory.parts.length;
    if (text.includes("\0")) {
      report({ ...UNREADABLE, line: 1 });
      continue;
    }
    for (const { value, place, remarks, aliased = 0, isPiece } of documentsOf(text, report, inPieces)) {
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
      collector.add(value, { file, isPiece, place: lines ? place.renumbered(lineAt) : place });
      const matters = collector.relevant > before;
      for (const remark of remarks) if (matters || remark.severity === "error") report(remark);
    }
    // A byte that could not be decoded matters only where it changes a name or a rule.
    if (text.includes("\uFFFD") && JSON.stringify(inventory.parts.slice(firstPart)).includes("\uFFFD"))
      report({ ...REPLACED, line: text.split("\n").findIndex((line) => /^[^#]*\uFFFD/.test(line)) + 1 || 1 });
  }
  inventory.finish();
  const objects = { ...snapshotOf(inventory.parts), problems: inventory.problems };
  return {
    objects,
    order: inventory.parts.filter((part) => "rbac" in part).map(({ rbac }) => rbac),
    annotations: inventory.annotations,
    base,
    read: counts(inventory.read),
    ignored: counts(inventory.ignored),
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
