export { clusterProvider } from "./cluster-provider.ts";
export { Contexts } from "./contexts.ts";
export { type FleetPart, joinAnswers } from "./fleet.ts";
export { type HistoryJob, HistoryThread } from "./history-thread.ts";
export { fixedProvider, revisionOf, type ContextProvider, type OpenContext } from "./provider.ts";
export { startRecording } from "./recording.ts";
