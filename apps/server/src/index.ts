export { clusterProvider } from "./cluster-source.ts";
export { isLoopback } from "./guard.ts";
export { startServer, type ServerOptions } from "./server.ts";
export { fixedProvider, type ContextProvider } from "./source.ts";
