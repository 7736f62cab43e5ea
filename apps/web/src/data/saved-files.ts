/** Which texts the user also has on disk, and so would not lose with the tab. */
import type { ManifestFile } from "@rolegraph/manifests";

const onDisk = new Set<string>();

/** For files that were opened from disk, or downloaded. */
export function markSaved(files: readonly ManifestFile[]): void {
  for (const { text } of files) onDisk.add(text);
}

export function hasUnsaved(files: readonly ManifestFile[]): boolean {
  return files.some(({ text }) => /\S/.test(text) && !onDisk.has(text));
}
