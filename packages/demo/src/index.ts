export { demoFiles } from "./cluster.ts";
export { type Example, CHANGE_EXAMPLES, DENIAL_EXAMPLE, EXAMPLES } from "./examples.ts";
