export { clusterProvider } from "./cluster-provider.ts";
export { Contexts } from "./contexts.ts";
export { fixedProvider, revisionOf, type ContextProvider, type OpenContext } from "./provider.ts";
