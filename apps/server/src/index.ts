export { clusterSource } from "./cluster-source.ts";
export { isLoopback } from "./guard.ts";
export { type ServerOptions, startServer } from "./server.ts";
export { type Source, fixedSource } from "./source.ts";
