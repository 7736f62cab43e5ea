export { codeOf, readText, unreadable, unwritable } from "./file-errors.ts";
export { isInRepositoryOf, textsAtRevision } from "./git/revision.ts";
export { filesAt, holdsSnapshots } from "./discover.ts";
export { LocalFiles, type PipedTexts } from "./local-files.ts";
export { configFor } from "./config-file.ts";
export { revisionBeforePendingWork } from "./git/pending.ts";
export { Repositories } from "./repositories.ts";
export { type BuildProgress, Toolbox } from "./toolbox.ts";
export { PathWatcher } from "./watcher.ts";
