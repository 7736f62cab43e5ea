export { clusterSource } from "./cluster-source.ts";
export { isLoopback } from "./guard.ts";
export { startServer, type ServerOptions } from "./server.ts";
export { fixedSource, type Source } from "./source.ts";
