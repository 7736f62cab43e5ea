import type { Violation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import { count, keyOf, type SourceLocation } from "@rolegraph/rbac";
import { CHECK_VERDICTS } from "@rolegraph/reports";
import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { More } from "../../ui/folded.tsx";
import { Link } from "../../ui/link.tsx";
import "./checks.css";
import { ViolationRow } from "./violation.tsx";

const LOOKS = {
  violated: [CircleX, "error"],
  invalid: [TriangleAlert, "warning"],
  unknown: [CircleHelp, "warning"],
  holds: [CircleCheck, "good"],
} as const;

interface Props {
  readonly check: AnswerOf<"check">["checks"][number];
  /** The violations of any checks. */
  readonly items: readonly Violation[];
  /** How many violations of this check there are to tell of. */
  readonly total: number;
  readonly noun: string;
  readonly onMore: () => void;
}

export function toPolicyLine({ file, line }: SourceLocation): Destination {
  return { screen: "checks", params: { file, line: String(line) } };
}

export function CheckCard({
  check: { name, sentence, description, source, verdict },
  items,
  total,
  noun,
  onMore,
}: Props): ReactNode {
  const [Icon, tone] = LOOKS[verdict];
  const own = items.filter(({ check }) => check === name);
  return (
    <li className="card clipped check-card" aria-label={name}>
      <div className={`check-head ${tone}`}>
        <Icon size={16} aria-hidden />
        <div className="grow">
          <h3>
            {source ? (
              <Link to={toPolicyLine(source)} title="Show in the policy file">
                {name}
              </Link>
            ) : (
              name
            )}
          </h3>
          <p className="muted">{sentence ?? "Mend the error above to have this check decided."}</p>
          {description && total > 0 && <p>{description}</p>}
        </div>
        <span className={`badge ${tone}`}>{total > 0 ? count(total, noun) : CHECK_VERDICTS[verdict]}</span>
      </div>
      {own.length > 0 && (
        <ul aria-label={`Violations of ${name}`}>
          {own.map((violation) => (
            <ViolationRow key={keyOf(violation.subject)} violation={violation} />
          ))}
        </ul>
      )}
      <More hidden={total - own.length} onClick={onMore} />
    </li>
  );
}
