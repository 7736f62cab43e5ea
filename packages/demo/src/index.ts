export { demoFiles } from "./cluster.ts";
export { type Example, EXAMPLES } from "./examples.ts";
