import type { QuestionName } from "./table.ts";

const SLOW: readonly QuestionName[] = ["lint", "risks", "escalations", "powerful", "diff-risks"];

/** Whether it looks at the whole cluster, and is answered on a thread of its own. A page can ask this without the engine. */
export function isSlow(name: QuestionName): boolean {
  return SLOW.includes(name);
}
