export {
  changeOf,
  compareWithChange,
  type Comparison,
  type FolderComparison,
  type StateOrComparison,
  unwrap,
} from "./comparison.ts";
export { type ContextInfo, type ContextList, type ContextStatus, type ProblemDetails } from "./context.ts";
export { draftFilesOf, draftOfChange, snapshotTextOf, usualNamespaceOf } from "./draft-files.ts";
export {
  gapsOverUser,
  memberListsOf,
  notesOnMembers,
  readingsOfMembers,
  withMemberLists,
  withoutMemberLists,
} from "./members.ts";
export { cutSlice, requireCoverage, type Focus, type SliceNeeds } from "./slice.ts";
export {
  buildState,
  defaultsBase,
  gapsOfText,
  inputGaps,
  layOverDefaults,
  nextState,
  sliceGaps,
  type State,
  verdictIn,
} from "./state.ts";
export { type PastRestriction, pastRestrictionOf, restrictPast, shownOfPast } from "./viewer/past.ts";
export { hasObjects, type Restriction } from "./viewer/restriction.ts";
export { type LinkReader, linkReaderOf, mayReadAll } from "./viewer/shared-link.ts";
export { boundPartOf, completesAccess, viewOf, withViewer } from "./viewer/view.ts";
export { type FoundInputs, type Ports, type RemoteSnapshot, type RenderTarget } from "./ports.ts";
export { proposedChange } from "./proposed-change.ts";
export { hasKubernetesObjects, noObjectsIn } from "./read-input.ts";
export { resolveSource, resolveSourceSync } from "./resolve.ts";
export type { Input, OtherSide, PathInput, ResolvedSource, Source } from "./source.ts";
export { changedGapsOf, newProblemsOf } from "./changed-gaps.ts";
