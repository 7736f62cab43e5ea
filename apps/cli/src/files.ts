import { createReadStream, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { decodeText, formatMebibytes, LIMITS, type ManifestFile } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { unreadable } from "./failure.ts";

const MANIFEST = /\.(?:ya?ml|jsonl?|ndjson)$|^Kustomization$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);
/** The manifests under a folder in kubectl's order, which decides who wins when an object is defined twice. */
function walk(folder: string, seen: Set<string>): string[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const entry = path.join(folder, name);
      const stats = statSync(entry, { throwIfNoEntry: false });
      if (stats?.isDirectory()) return SKIPPED_FOLDERS.has(name) ? [] : walk(entry, seen);
      return MANIFEST.test(name) ? [entry] : [];
    });
}

/** One run reads files for its source, its change and its other side, and the limit is on all together. */
let room: number = LIMITS.fileBytes;

/** Reads files, folders and `-`, which is standard input. */
export async function readFiles(paths: readonly string[]): Promise<ManifestFile[]> {
  const take = (bytes: number, file: string): void => {
    if ((room -= bytes) >= 0) return;
    throw new UserError(
      `With ${file}, the input exceeds the limit of ${formatMebibytes(LIMITS.fileBytes)}.`,
      "Give only the files that hold RBAC objects.",
    );
  };
  const read = async (file: string): Promise<Uint8Array> => {
    const stats = file === "-" ? undefined : statSync(file);
    if (stats?.isFile()) {
      take(stats.size, file);
      return readFileSync(file);
    }
    const chunks: Buffer[] = [];
    for await (const chunk of (stats ? createReadStream(file) : process.stdin) as AsyncIterable<Buffer>) {
      take(chunk.length, file);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };

  const files: ManifestFile[] = [];
  for (const given of paths) {
    let current = given;
    try {
      const found = given !== "-" && statSync(given).isDirectory() ? walk(given, new Set()) : [given];
      if (found.length === 0) throw new UserError(`${given} holds no .yaml, .yml or .json file.`, "Check the path.");
      for (current of found)
        files.push({ name: current === "-" ? "stdin" : current, text: decodeText(await read(current)) });
    } catch (error) {
      throw unreadable(current, error);
    }
  }
  return files;
}
