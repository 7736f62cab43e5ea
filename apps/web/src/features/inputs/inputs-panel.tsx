/** What became of each file of the source, and what was not analysed. */
import { dropsInput } from "@rolegraph/manifests";
import { useViewer } from "../../data/use-viewer.ts";
import { Problems } from "../../components/problems.tsx";
import { Code } from "../../ui/code.tsx";
import { useGapsOfScreen } from "../../ui/unread.tsx";
import type { AnswerOf } from "@rolegraph/questions";
import { count, type Gap, hidingGaps } from "@rolegraph/rbac";
import { alikeGaps, describeGap, describeOtherGaps } from "@rolegraph/reports";
import { CircleCheck, SearchX } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { type AnswerSource, useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useParam } from "../../routing/address.ts";
import { Breakable } from "../../ui/breakable.tsx";
import { FilterInput } from "../../ui/controls.tsx";
import { Folded, More } from "../../ui/folded.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Empty } from "../../ui/states.tsx";
import "./inputs.css";

type Inputs = AnswerOf<"inputs">;
type InputState = keyof Inputs["counts"];

const TITLES: Readonly<Record<InputState, string>> = { unread: "Not read", read: "Read", ignored: "Ignored" };
const PATHS_SHOWN = 100;

/** Only the server knows its files, also while this tab lays a member list or a change over them. */
function useSourceOfFiles(): AnswerSource {
  const [source, at] = [useSource(), useParam("at")];
  const { origin } = source;
  const name =
    origin.kind === "server" && origin.context.kind === "files" && at === undefined ? origin.context.name : undefined;
  return useMemo(() => (name === undefined ? source : { ...source, answeredBy: name }), [source, name]);
}

function Place({ source }: Pick<Gap, "source">): ReactNode {
  return (
    source && (
      <code className="input-path">
        <Breakable text={`${source.file}:${source.line}`} />
      </code>
    )
  );
}

function Cause({ gaps }: { gaps: readonly [Gap, ...Gap[]] }): ReactNode {
  const [first, ...others] = gaps;
  const sentenceOf = (gap: Gap): string => describeGap({ ...gap, source: undefined, hint: undefined });
  return (
    <li className="card">
      <p className="sentence">{sentenceOf(first)}</p>
      <Place source={first.source} />
      {first.hint && <p className="muted small">{first.hint}</p>}
      {others.length > 0 && (
        <details>
          <summary className="link small">{count(others.length, "more", "more")} like it</summary>
          <ul className="input-paths">
            <Folded first={20} inList>
              {others.map((gap, index) => (
                <li key={index}>
                  <Place source={gap.source} />
                  {gap.reason !== first.reason && <span className="muted small">{sentenceOf(gap)}</span>}
                </li>
              ))}
            </Folded>
          </ul>
        </details>
      )}
    </li>
  );
}

function Causes({ gaps, filter }: { gaps: readonly Gap[]; filter: string }): ReactNode {
  const groups = useMemo(
    () => alikeGaps(gaps.filter((gap) => describeGap(gap).toLowerCase().includes(filter.toLowerCase()))),
    [gaps, filter],
  );
  if (gaps.length === 0) return <Empty icon={CircleCheck} title="Everything that could grant access was read" />;
  if (groups.length === 0) return <Empty icon={SearchX} title="Nothing matches the filter" />;
  return (
    <ul className="input-causes" aria-label="Not read">
      <Folded first={30} inList>
        {groups.map((group, index) => (
          <Cause key={index} gaps={group} />
        ))}
      </Folded>
    </ul>
  );
}

function Paths({ state, filter }: { state: InputState; filter: string }): ReactNode {
  const [limit, setLimit] = useState(PATHS_SHOWN);
  const query = useAnswer("inputs", { state, q: filter, limit }, useSourceOfFiles());
  return (
    <Answered query={query}>
      {({ items, total }) =>
        total === 0 ? (
          <Empty
            icon={SearchX}
            title={filter ? "No path matches the filter" : `No path was ${TITLES[state].toLowerCase()}`}
          />
        ) : (
          <>
            <ul className="input-paths" aria-label={TITLES[state]}>
              {items.map(({ path, reason }) => (
                <li key={path}>
                  <code className="input-path">
                    <Breakable text={path} />
                  </code>
                  {reason && <span className="muted small">{reason}</span>}
                </li>
              ))}
            </ul>
            <More hidden={total - items.length} onClick={() => setLimit(limit * 10)} />
          </>
        )
      }
    </Answered>
  );
}

function Content({ answer }: { answer: Inputs }): ReactNode {
  const summary = useAnswer("summary", {}).data;
  const viewer = useViewer();
  const { counts } = answer;
  const gaps = useGapsOfScreen(
    useMemo(() => [...hidingGaps(answer.unread), ...(summary?.gaps ?? [])], [answer, summary]),
  );
  const errors = summary?.problems.filter(dropsInput) ?? [];
  const hasPaths = counts.read + counts.unread + counts.ignored > 0;
  const [state, setState] = useState<InputState>(hasPaths && gaps.length + errors.length === 0 ? "read" : "unread");
  const [filter, setFilter] = useState("");
  const closed = describeOtherGaps(answer);
  return (
    <>
      {hasPaths && (
        <div className="pad stack inputs-head">
          <div className="input-counts" role="group" aria-label="Show">
            {(["unread", "read", "ignored"] as const).map((each) => (
              <button
                key={each}
                className={each === "unread" && counts.unread > 0 ? "lacking" : undefined}
                aria-pressed={each === state}
                onClick={() => setState(each)}
              >
                <b>{counts[each].toLocaleString("en")}</b> {TITLES[each]}
              </button>
            ))}
          </div>
          <FilterInput label="Filter paths" value={filter} onChange={setFilter} />
        </div>
      )}
      <div className="scroll pad stack" tabIndex={0}>
        {state === "unread" ? (
          <>
            <Problems problems={errors} limit={10} />
            {(gaps.length > 0 || errors.length === 0) && <Causes gaps={gaps} filter={filter} />}
            {summary?.mend !== undefined && !viewer && (
              <>
                <p>
                  Bound to you with a ClusterRoleBinding, this ClusterRole lets Rolegraph read the rest. Until then,{" "}
                  <code>--namespaces</code> names more namespaces to try.
                </p>
                <Code text={summary.mend} label="the ClusterRole that mends it" />
              </>
            )}
          </>
        ) : (
          <Paths key={state} state={state} filter={filter} />
        )}
        {closed && <p className="muted small">{closed}</p>}
      </div>
    </>
  );
}

export function InputsPanel(): ReactNode {
  const query = useAnswer("inputs", { limit: 0 }, useSourceOfFiles());
  return (
    <Panel eyebrow="Inputs" title="What the answers rest on" wide>
      <Answered query={query}>{(answer) => <Content answer={answer} />}</Answered>
    </Panel>
  );
}
