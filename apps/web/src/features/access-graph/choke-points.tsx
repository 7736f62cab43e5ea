import { count, describeRule, formatRule, joinWords, keyOf, qualifiedName } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { CutButton } from "../../components/risks/cut-button.tsx";
import type { Answering } from "../../data/use-answer.ts";
import { toYaml } from "../../routing/destinations.ts";
import { Ref } from "../../ui/ref.tsx";
import type { AccessAnswer } from "./layout.ts";

type Point = AccessAnswer["chokePoints"][number];

type OnPoint = (point: Point | undefined) => void;

export function ChokePointList({ query, onPoint }: { query: Answering<"access-graph">; onPoint: OnPoint }): ReactNode {
  return (
    <aside className="sidebar choke-points" aria-label="Choke points">
      <Answered query={query} what="Looking for choke points">
        {(answer) => <Ranking answer={answer} onPoint={onPoint} />}
      </Answered>
    </aside>
  );
}

function Ranking({ answer, onPoint }: { answer: AccessAnswer; onPoint: OnPoint }): ReactNode {
  const { chokePoints, chokePointsComplete, cutOff, unread } = answer;
  const most = chokePoints[0]?.count ?? 1;
  return (
    <>
      <div className="stack">
        <h2>Choke points</h2>
        <p className="muted small">
          Each was removed in turn, to count who then has no {unread.length > 0 && "known "}way to {cutOff}.
        </p>
      </div>
      <ol className="scroll" onPointerLeave={() => onPoint(undefined)} onBlur={() => onPoint(undefined)}>
        {chokePoints.map((point) => {
          const { object, index, rule, count: subjects } = point;
          return (
            <li
              key={`${keyOf(object)}/${index ?? ""}`}
              className="stack tight"
              onPointerEnter={() => onPoint(point)}
              onFocus={() => onPoint(point)}
            >
              <div>
                <Ref to={object} target={toYaml(object, index)} />
                {rule && index !== undefined && (
                  <p className="muted small clip" title={formatRule(rule)}>
                    Rule {index + 1}: {describeRule(rule, 2)}
                  </p>
                )}
              </div>
              <div className="row" title={joinWords(point.subjects.map(qualifiedName))}>
                <span className="bar grow">
                  <span style={{ width: `${(100 * subjects) / most}%` }} />
                </span>
                <span className="small">{count(subjects, "subject")}</span>
                <CutButton object={object} index={index} />
              </div>
            </li>
          );
        })}
        {chokePoints.length === 0 && chokePointsComplete && (
          <li className="muted">Among what is drawn, everyone has a second way, so one removal cuts nobody off.</li>
        )}
        {!chokePointsComplete && (
          <li className="muted">There were too many candidates to remove each, so this ranking may lack one.</li>
        )}
      </ol>
    </>
  );
}
