import type { RoleSummary } from "@rolegraph/questions";
import { useAnswer, type Answering } from "../../data/use-answer.ts";

const MAX_FINDINGS = 200;

/** The findings on a role and on the roles in its graph, the most severe first. The graph does not wait for them. */
export function useFindings({ name, namespace }: RoleSummary): Answering<"lint"> {
  return useAnswer("lint", { role: name, namespace, limit: MAX_FINDINGS });
}
