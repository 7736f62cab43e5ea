import type { Completeness, GateVerdict } from "@rolegraph/questions";
import { type Gap, hidingGaps } from "@rolegraph/rbac";
import { describeGap, describeOtherGaps, VERDICT_WORDS } from "@rolegraph/reports";
import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Folded } from "../ui/folded.tsx";
import { SourceLink } from "./source-link.tsx";

const GAPS_SHOWN = 5;
const ICONS = { pass: CircleCheck, fail: CircleX, unknown: CircleHelp };

/** Each gap with its place, its cause and the next step. */
export function GapList({ gaps }: { gaps: readonly Gap[] }): ReactNode {
  return (
    gaps.length > 0 && (
      <ul className="gaps" aria-label="Not analysed">
        <Folded first={GAPS_SHOWN} inList>
          {gaps.map((gap, index) => (
            <li key={index}>
              {gap.source && <SourceLink source={gap.source} />}{" "}
              {describeGap({ ...gap, source: undefined, hint: undefined })}
              {gap.hint && <p className="muted small">{gap.hint}</p>}
            </li>
          ))}
        </Folded>
      </ul>
    )
  );
}

interface VerdictProps {
  readonly answer: Completeness & { readonly verdict: GateVerdict };
  readonly sentence: string;
  /** A pass with something that a reviewer should see gets no tick. */
  readonly hasRemarks?: boolean;
  readonly children?: ReactNode;
}

/** The same verdict as the command's exit status, with the gaps that bear on it. */
export function Verdict({ answer, sentence, hasRemarks, children }: VerdictProps): ReactNode {
  const { verdict, unread } = answer;
  const isQualified = verdict === "pass" && hasRemarks;
  const Icon = isQualified ? TriangleAlert : ICONS[verdict];
  const others = describeOtherGaps(answer);
  return (
    <section className={`verdict-card ${isQualified ? "unknown" : verdict}`} aria-label="Verdict">
      <Icon size={18} aria-hidden />
      <div className="stack tight grow">
        <h2 aria-live="polite">
          <b>{VERDICT_WORDS[verdict]}.</b> {sentence}
        </h2>
        {children}
        <GapList gaps={hidingGaps(unread)} />
        {others && <p className="muted small">{others}</p>}
      </div>
    </section>
  );
}
