import { gapsOfCheck, runChecks, startingPolicy } from "@rolegraph/audit";
import { question } from "../question.ts";
import { mergeGaps, runQuestion } from "../run-question.ts";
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
    const text = startingPolicy(state.policy);
    const { checks } = runChecks(state.policy, [{ name: "", text }]);
    const doubts = checks.flatMap(({ evaluation }) => (evaluation ? gapsOfCheck(evaluation) : []));
    const { unread } = mergeGaps([holders, { unread: doubts, partial: false }]);
    return { text: unread.length > 0 ? startingPolicy(state.policy, unread) : text, unread };
  },
});
