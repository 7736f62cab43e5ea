import type { ManifestFile } from "@rolegraph/manifests";
import { joinWords } from "@rolegraph/rbac";
import type { Draft } from "../../data/draft.ts";
import type { FileDraft } from "../../data/file-draft.ts";
import { navigate } from "../../routing/address.ts";

/** Adds files beside those that are there. One of the same name is never replaced: it may hold the user's edits. */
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

export function openFile(name: string | undefined): void {
  if (name !== undefined) navigate({ params: { file: name, line: undefined } }, "replace");
}
