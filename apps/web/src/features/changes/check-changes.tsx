import { hasPolicyError, verdictOfChange } from "@rolegraph/reports";
import { type ReactNode, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { CheckCard } from "../../components/checks/check-card.tsx";
import { Problems } from "../../components/problems.tsx";
import { useAnswer } from "../../data/use-answer.ts";
import { usePolicy } from "../../data/use-policy.ts";
import { TextLink } from "../../ui/link.tsx";
import { Notice } from "../../ui/states.tsx";

const FIRST_SHOWN = 4;

/** The checks that the change breaks. */
export function CheckChanges(): ReactNode {
  const policy = usePolicy();
  const [each, setEach] = useState(FIRST_SHOWN);
  const query = useAnswer("diff-checks", policy && { ...policy, each });
  if (!policy) return null;
  return (
    <Answered query={query} what="Deciding the checks">
      {(answer) => {
        const broken = answer.checks.filter(({ added }) => added > 0);
        // Only the verdict of the whole change gets a tick.
        const tone = broken.length > 0 ? "error" : answer.partial || hasPolicyError(answer) ? "warning" : "note";
        return (
          <section className="stack tight" aria-label="Checks">
            <Notice tone={tone}>
              <b role="status">{verdictOfChange(answer)}</b>{" "}
              <TextLink to={{ screen: "checks", params: { after: true } }}>See all checks</TextLink>
            </Notice>
            <Problems problems={answer.problems} limit={4} />
            {broken.length > 0 && (
              <ul className="stack tight" aria-label="Broken checks">
                {broken.map((check) => (
                  <CheckCard
                    key={check.name}
                    check={check}
                    items={answer.items}
                    total={check.added}
                    noun="new violation"
                    onMore={() => setEach(each * 8)}
                  />
                ))}
              </ul>
            )}
          </section>
        );
      }}
    </Answered>
  );
}
