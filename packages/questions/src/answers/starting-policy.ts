import { startingPolicy } from "@rolegraph/audit";
import { partialWarning } from "@rolegraph/rbac";
import { question } from "../question.ts";
import { runQuestion } from "../run-question.ts";
import { whoCanQuestion } from "./who-can.ts";

export const startingPolicyQuestion = question({
  summary: "The `text` of a policy file whose checks hold today, to start from.",
  params: {},
  cost: "slow",
  // It rests on who holds what in every namespace, as the question that the handler asks does.
  dependsOn: { lists: [] },
  answer: (t) => t.object({ text: t.text }),
  handler(state) {
    const holders = runQuestion(whoCanQuestion, state, { verb: "get", resource: "secrets", anywhere: true, limit: 0 });
    return { text: startingPolicy(state.policy, partialWarning(holders)), unread: holders.unread };
  },
});
