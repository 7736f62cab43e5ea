import type { PolicyRule } from "@rolegraph/rbac";
import { Minus, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Folded } from "./folded.tsx";
import { Target, Verbs } from "./rule.tsx";

const FIRST_SHOWN = 12;
const MARKS = { gained: Plus, lost: Minus, missing: X };

/** Rules at the foot of a card, one a row. */
export function RuleList({ rules, mark }: { rules: readonly PolicyRule[]; mark?: keyof typeof MARKS }): ReactNode {
  const Icon = mark && MARKS[mark];
  if (rules.length === 0) return null;
  return (
    <ul className={`rule-list ${mark ?? ""}`} aria-label={mark ?? "Rules"}>
      <Folded first={FIRST_SHOWN} inList>
        {rules.map((rule, index) => (
          <li key={index}>
            {Icon && <Icon size={14} aria-hidden />}
            <span className="grow">
              <Target rule={rule} />
            </span>
            <Verbs verbs={rule.verbs} star="every verb" />
          </li>
        ))}
      </Folded>
    </ul>
  );
}
