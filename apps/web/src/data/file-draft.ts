import type { ManifestFile } from "@rolegraph/manifests";

export interface FileDraft {
  readonly files: readonly ManifestFile[];
}

export function sizeOf(files: readonly ManifestFile[]): number {
  return files.reduce((sum, { text }) => sum + text.length, 0);
}

export function isBlank({ files }: FileDraft): boolean {
  return !files.some(({ text }) => /\S/.test(text));
}
