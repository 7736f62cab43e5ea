export { historyOf } from "./changes.ts";
export { HistoryDatabase } from "./database.ts";
export { openHistory } from "./open-history.ts";
export { lastRecordBy, recordedContexts, recordsOf, stateAt } from "./past.ts";
export { prune } from "./prune.ts";
export { type Recorded, type RecordedSource, Recorder } from "./recorder.ts";
export { recordDemoPast } from "./demo-past.ts";
export { recordedContextOf, withHistory } from "./recorded-context.ts";
export { deletionsOfNamespaces, viewerAt } from "./reused-names.ts";
