/** Finds and reads the files that the flags name, in the working tree or at a git revision. */
import { createReadStream, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { decodeText, formatMebibytes, LIMITS, type ManifestFile } from "@rolegraph/manifests";
import { getOrCreate, memoize, UserError } from "@rolegraph/rbac";
import {
  buildKustomization,
  type ChartOptions,
  isChart,
  kustomizationIn,
  outermost,
  renderChart,
  Revision,
} from "@rolegraph/render";
import { unreadable } from "./failure.ts";
import { contextRun } from "./fleet/run.ts";

const MANIFEST = /\.(?:ya?ml|jsonl?|ndjson)$|^Kustomization$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

export interface Reading extends ChartOptions {
  /** Build the charts and kustomizations among the folders. */
  readonly render?: boolean;
  /** The paths that are built as kustomizations in any case. */
  readonly kustomize?: readonly string[];
  /** Read the files as they were then. */
  readonly revision?: Revision;
  /** A path that is missing or holds no manifest counts as empty, as on one side of a change. */
  readonly mayBeEmpty?: boolean;
}

interface Found {
  readonly kind: "file" | "chart" | "kustomization";
  readonly path: string;
}

/** What lies under a folder, in kubectl's order, which decides who wins when an object is defined twice. */
function walk(folder: string, render: boolean, seen: Set<string>, isBuilt = false): Found[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const own: Found[] = render && kustomizationIn(folder) ? [{ kind: "kustomization", path: folder }] : [];
  // A chart inside a kustomization is that kustomization's to inflate.
  if (render && own.length === 0 && isChart(folder))
    return isBuilt && path.basename(path.dirname(folder)) === "charts" ? [] : [{ kind: "chart", path: folder }];
  const below = readdirSync(folder)
    .sort()
    .flatMap((name): Found[] => {
      const entry = path.join(folder, name);
      if (statSync(entry, { throwIfNoEntry: false })?.isDirectory())
        return SKIPPED_FOLDERS.has(name) ? [] : walk(entry, render, seen, isBuilt || own.length > 0);
      return MANIFEST.test(name) && !isBuilt && own.length === 0 ? [{ kind: "file", path: entry }] : [];
    });
  return [...own, ...below];
}

/** One run reads files for its source, its change and its other side, and the limit is on all together. Each context of a fleet is a run. */
const taken = memoize((_: object) => ({ bytes: 0 }));

function take(bytes: number, file: string): void {
  if ((taken(contextRun.getStore() ?? process).bytes += bytes) <= LIMITS.fileBytes) return;
  throw new UserError(
    `With ${file}, the input exceeds the limit of ${formatMebibytes(LIMITS.fileBytes)}.`,
    "Give only the files that hold RBAC objects.",
  );
}

/** A pipe gives its text once, and each context of a fleet needs it. */
const piped = new Map<string, Promise<ManifestFile>>();

/** A file's text, or that of standard input for `-`. */
export function readText(file: string, name = file === "-" ? "stdin" : file): Promise<ManifestFile> {
  const isPipe = file === "-" || file.startsWith("/dev/");
  return isPipe && contextRun.getStore() ? getOrCreate(piped, file, () => readOnce(file, name)) : readOnce(file, name);
}

async function readOnce(file: string, name: string): Promise<ManifestFile> {
  try {
    const stats = file === "-" ? undefined : statSync(file);
    if (stats?.isFile()) {
      take(stats.size, name);
      return { name, text: decodeText(readFileSync(file)) };
    }
    const chunks: Buffer[] = [];
    for await (const chunk of (stats ? createReadStream(file) : process.stdin) as AsyncIterable<Buffer>) {
      take(chunk.length, name);
      chunks.push(chunk);
    }
    return { name, text: decodeText(Buffer.concat(chunks)) };
  } catch (error) {
    throw unreadable(name, error);
  }
}

function find(
  given: string,
  { render = false, kustomize, revision, mayBeEmpty }: Reading,
): (Found & { name?: string })[] {
  if (given === "-") return [{ kind: "file", path: given }];
  const root = revision ? revision.pathOf(given) : given;
  if (root === undefined)
    throw new UserError(`${given} is outside the repository.`, "With --since, give paths of one repository.");
  if (mayBeEmpty && !existsSync(root)) return [];
  try {
    const isFolder = statSync(root).isDirectory();
    const found: Found[] = kustomize?.includes(given)
      ? [{ kind: "kustomization", path: root }]
      : isFolder
        ? walk(root, render, new Set())
        : [{ kind: "file", path: root }];
    if (found.length === 0 && !mayBeEmpty)
      throw new UserError(`${given} holds no .yaml, .yml or .json file.`, "Check the path.");
    return revision
      ? found.map((each) => ({ ...each, name: `${revision.ref}:${path.join(given, path.relative(root, each.path))}` }))
      : found;
  } catch (error) {
    throw unreadable(given, error);
  }
}

export function filesAt(paths: readonly string[]): string[] {
  return paths.flatMap((given) => find(given, { namespace: "default" })).map((each) => each.path);
}

function build({ kind, path: folder }: Found, name: string, reading: Reading): ManifestFile[] {
  if (kind === "kustomization") return [buildKustomization(folder, name)];
  const { revision, values = [] } = reading;
  revision?.lendDependencies(folder);
  // A values file that the change adds had no part in the revision.
  const then = revision && values.map((file) => revision.pathOf(file) ?? file).filter((file) => existsSync(file));
  return renderChart(folder, name, { ...reading, values: then ?? values });
}

/** Reads files, folders and `-`, which is standard input. */
export async function readFiles(paths: readonly string[], reading: Reading): Promise<ManifestFile[]> {
  const found = paths.flatMap((given) => find(given, reading));
  const roots = new Set(outermost(found.filter(({ kind }) => kind === "kustomization").map((each) => each.path)));
  const isAskedFor = (folder: string): boolean =>
    reading.kustomize?.some((given) => (reading.revision?.pathOf(given) ?? given) === folder) === true;
  const files: ManifestFile[] = [];
  for (const each of found) {
    if (each.kind === "file") files.push(await readText(each.path, each.name));
    else if (each.kind === "chart" || roots.has(each.path) || isAskedFor(each.path)) {
      for (const file of build(each, each.name ?? each.path, reading)) {
        take(file.text.length, file.name);
        files.push(file);
      }
    }
  }
  return files;
}
