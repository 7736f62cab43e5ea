import { compareText, overlay, type Problem, type Snapshot } from "@rolegraph/rbac";
import { Collector } from "./collector.ts";
import { CURRENT_DEFAULTS } from "./defaults.ts";
import { snapshotOf } from "./objects/reading.ts";
import { isSnapshotFile, parseSnapshotFile, SnapshotError, type SnapshotFile } from "./snapshot-file.ts";
import type { Remark } from "./text/document.ts";
import { documentsOf } from "./text/documents.ts";

export interface ManifestFile {
  readonly name: string;
  readonly text: string;
}

export interface KindCount {
  readonly kind: string;
  readonly count: number;
}

export interface Manifests {
  /** The objects alone, with nothing under them. */
  readonly objects: Snapshot;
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
  const collector = new Collector(defaultNamespace);
  let base: SnapshotFile | undefined;

  for (const { name: file, text } of files) {
    const report = ({ line, ...remark }: Remark): void =>
      void collector.problems.push({ ...remark, source: { file, line } });
    for (const { value, place, remarks } of documentsOf(text, report)) {
      if (isSnapshotFile(value)) {
        try {
          if (base) throw new SnapshotError("Another snapshot came before it, and only one can be the base.");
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
      collector.add(value, { file, place, depth: 0 });
      const matters = collector.relevant > before;
      for (const remark of remarks) if (matters || remark.severity === "error") report(remark);
    }
  }
  const objects = { ...snapshotOf(collector.parts()), problems: collector.problems };
  return { objects, base, read: counts(collector.read), ignored: counts(collector.ignored) };
}

function counts(byKind: ReadonlyMap<string, number>): KindCount[] {
  return [...byKind]
    .map(([kind, count]) => ({ kind, count }))
    .sort((a, b) => b.count - a.count || compareText(a.kind, b.kind));
}

/** The manifests over their base: the snapshot among them, else the given one, else Kubernetes' defaults. */
export function overBase({ objects, base }: Manifests, fallback: SnapshotFile | "defaults" | "none"): SnapshotFile {
  const chosen = base ?? fallback;
  if (typeof chosen === "string")
    return { defaults: chosen === "defaults" ? CURRENT_DEFAULTS : undefined, snapshot: objects };
  return { ...chosen, snapshot: overlay(chosen.snapshot, objects) };
}

const ANALYSED_ANYWAY = new Set(["unknown-field", "removed-api-version"]);

/** Whether part of the input is missing from the answers because of this problem. */
export function leavesOut({ severity, code }: Problem): boolean {
  return severity === "error" && !ANALYSED_ANYWAY.has(code);
}
