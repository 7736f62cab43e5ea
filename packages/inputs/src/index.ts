export { codeOf, unreadable, unwritable } from "./file-errors.ts";
export { textAtRevision } from "./git/revision.ts";
export { filesAt, LocalFiles, type PipedTexts } from "./local-files.ts";
