import type { ManifestFile } from "@rolegraph/manifests";
import { markSaved } from "../../data/saved-files.ts";
import { download } from "../../ui/download.ts";

export function saveFile(file: ManifestFile): void {
  download(file.name.split("/").at(-1) ?? file.name, file.text);
  markSaved([file]);
}

/** As one archive that keeps their folders, since browsers block many downloads at once. */
export async function saveFiles(files: readonly ManifestFile[]): Promise<void> {
  const { strToU8, zipSync } = await import("fflate");
  const entries = files.map(({ name, text }) => [name, strToU8(text)] as const);
  download("rolegraph-files.zip", new Uint8Array(zipSync(Object.fromEntries(entries))));
  markSaved(files);
}
