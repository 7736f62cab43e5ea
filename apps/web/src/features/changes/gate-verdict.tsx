import { count } from "@rolegraph/rbac";
import { hasRemarks } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { Verdict } from "../../components/verdict.tsx";
import { useUsage } from "../../data/usage.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { usePolicy } from "../../data/use-policy.ts";

const NOUNS = {
  gain: "gain",
  loss: "loss",
  risk: "new risk",
  break: "refused request",
  check: "broken check",
  loosened: "loosened rule",
};

/** What the action would say of this change with its defaults, and with this tab's checks, baseline and log. */
export function GateVerdict(): ReactNode {
  const [policy, { baseline }, { usage }] = [usePolicy(), useBaseline(), useUsage()];
  const query = useAnswer(
    "gate",
    { ...policy, baseline, failOn: usage ? ["risk", "break"] : ["risk"] },
    undefined,
    usage,
  );
  return (
    <Answered query={query} what="Judging the change">
      {(answer) => (
        <Verdict answer={answer} sentence={answer.sentence} hasRemarks={hasRemarks(answer)}>
          {answer.items.map(
            ({ cause, count: amount, folder }) =>
              folder && (
                <p key={cause + folder}>
                  In {folder}: {count(amount, NOUNS[cause], cause === "loss" ? "losses" : undefined)}. With all files
                  together, as below, that does not show.
                </p>
              ),
          )}
        </Verdict>
      )}
    </Answered>
  );
}
