import { decodeText, formatMebibytes, LIMITS, type ManifestFile } from "@rolegraph/manifests";
import { compareText, UserError } from "@rolegraph/rbac";
import { markSaved } from "../../data/saved-files.ts";

const MANIFEST = /\.(?:ya?ml|jsonl?|ndjson)$/i;
const FOREIGN = /(?:^|\/)(?:\.git|node_modules)(?:\/|$)/;

export interface NamedFile {
  readonly name: string;
  readonly file: File;
}

async function filesUnder(entry: FileSystemEntry, nested: boolean): Promise<NamedFile[]> {
  if (entry.isFile) {
    if (nested && !MANIFEST.test(entry.name)) return [];
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.replace(/^\//, ""), file }];
  }
  if (FOREIGN.test(entry.name)) return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: NamedFile[] = [];
  // A folder is listed in batches, until one is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map((child) => filesUnder(child, true)))).flat());
  }
}

/** Call this inside the drop event's handler: the browser withdraws the items afterwards. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<NamedFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return chosenFiles(files);
  return (await Promise.all(entries.map((entry) => filesUnder(entry, false)))).flat();
}

export function chosenFiles(files: Iterable<File>): NamedFile[] {
  const named = [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
  return named.filter(({ name, file }) => !file.webkitRelativePath || (MANIFEST.test(name) && !FOREIGN.test(name)));
}

export function checkRoom(bytes: number): void {
  if (bytes <= LIMITS.browserBytes) return;
  throw new UserError(
    `That would make ${formatMebibytes(bytes)}, and the browser takes ${formatMebibytes(LIMITS.browserBytes)}.`,
    "Open it with rolegraph -f instead.",
  );
}

export async function readTexts(found: readonly NamedFile[], used: number): Promise<ManifestFile[]> {
  if (found.length === 0)
    throw new UserError(
      "There is no .yaml, .yml or .json file in that.",
      "Drop the files themselves to read other kinds.",
    );
  checkRoom(found.reduce((sum, { file }) => sum + file.size, used));
  const ordered = found.toSorted((a, b) => compareText(a.name, b.name));
  const files = await Promise.all(
    ordered.map(async ({ name, file }) => ({ name, text: decodeText(new Uint8Array(await file.arrayBuffer())) })),
  );
  markSaved(files);
  return files;
}
