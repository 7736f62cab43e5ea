export { demoFiles } from "./cluster.ts";
export { CHANGE_EXAMPLES, DENIAL_EXAMPLE, EXAMPLES } from "./examples.ts";
export { demoPast } from "./past.ts";
export { demoAuditLog } from "./audit-log.ts";
