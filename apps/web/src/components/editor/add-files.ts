import type { ManifestFile } from "@rolegraph/manifests";
import { joinWords } from "@rolegraph/rbac";
import type { Draft } from "../../data/draft.ts";
import type { FileDraft } from "../../data/file-draft.ts";
import { navigate } from "../../routing/address.ts";

/** For text that has no name of its own, such as an example. It never replaces a file: that may hold the user's edits. */
export function addFiles<Value extends FileDraft>(draft: Draft<Value>, added: readonly ManifestFile[]): void {
  const files = draft.get().files.filter(({ text }) => text.trim() !== "");
  const names = added.map(({ name, text }) => {
    if (files.some((file) => file.name === name && file.text === text)) return name;
    let free = name;
    for (let copy = 2; files.some((file) => file.name === free); copy++) free = name.replace(/(\.\w+)?$/, `-${copy}$1`);
    files.push({ name: free, text });
    return free;
  });
  draft.setFiles(files, `addition of ${joinWords(names, 2)}`);
  openFile(names[0]);
}

const topFolderOf = (name: string): string | undefined => /^([^/]+)\//.exec(name)?.[1];

/** For files from disk. Each takes the place of its earlier version, and a folder that of all that it held. */
export function replaceFiles<Value extends FileDraft>(draft: Draft<Value>, added: readonly ManifestFile[]): void {
  const names = added.map(({ name }) => name);
  const taken = new Set(names.flatMap((name) => [name, `${topFolderOf(name) ?? ""}/`]));
  const isReplaced = (name: string): boolean =>
    taken.has(name) || (name.includes("/") && taken.has(`${topFolderOf(name) ?? ""}/`));
  const kept = draft.get().files.filter(({ name, text }) => text.trim() !== "" && !isReplaced(name));
  draft.setFiles([...kept, ...added], `addition of ${joinWords(names, 2)}`);
  openFile(names[0]);
}

export function openFile(name: string | undefined): void {
  if (name !== undefined) navigate({ params: { file: name, line: undefined } }, "replace");
}
