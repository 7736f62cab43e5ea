export { codeOf, readText, unreadable, unwritable } from "./file-errors.ts";
export { isInRepositoryOf, textsAtRevision } from "./git/revision.ts";
export { filesAt } from "./discover.ts";
export { LocalFiles, type PipedTexts } from "./local-files.ts";
export { ignoreRulesFor } from "./config-file.ts";
export { revisionBeforePendingWork } from "./git/pending.ts";
