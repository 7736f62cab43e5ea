export { isLoopback } from "./guard.ts";
export { startServer, type ServerOptions } from "./server.ts";
export { browserTarget } from "./user-token.ts";
export { historyOptionsOf } from "./history-options.ts";
