export { changeOf, compareWithChange, unwrap, type Comparison, type StateOrComparison } from "./comparison.ts";
export type { ContextInfo, ContextStatus, ProblemDetails } from "./context.ts";
export { cutSlice, type Focus } from "./slice.ts";
export {
  buildState,
  defaultsBase,
  isPartial,
  layOverDefaults,
  nextState,
  snapshotFileOf,
  type State,
  type StateSource,
} from "./state.ts";
