export { changeOf, compareWithChange, unwrap, type Comparison, type StateOrComparison } from "./comparison.ts";
export type { ContextInfo, ContextStatus, ProblemDetails } from "./context.ts";
export { draftFilesOf } from "./draft-files.ts";
export {
  gapsOverUser,
  memberListsOf,
  MEMBERS_LEFT_OUT,
  notesOnMembers,
  withMemberLists,
  withoutMemberLists,
} from "./members.ts";
export { cutSlice, requireCoverage, type Focus, type SliceNeeds } from "./slice.ts";
export {
  buildState,
  defaultsBase,
  inputGaps,
  layOverDefaults,
  nextState,
  sliceGaps,
  snapshotFileOf,
  verdictIn,
  type State,
  type StateSource,
} from "./state.ts";
