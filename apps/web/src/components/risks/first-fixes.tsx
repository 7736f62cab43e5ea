import type { AnswerOf } from "@rolegraph/questions";
import { keyOf, type Subject } from "@rolegraph/rbac";
import { RISK_LEVELS } from "@rolegraph/reports";
import { FileCode2, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { toYaml, withParams } from "../../routing/destinations.ts";
import { ButtonLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Nothing } from "../../ui/states.tsx";
import { CutButton } from "./cut-button.tsx";
import "./risks.css";

export function toTriaged(subject: Subject): Destination {
  return withParams({ screen: "risks", params: { subject: keyOf(subject) } }, { panel: "risks" });
}

export function FirstFixes({ answer: { fixes, unread } }: { answer: AnswerOf<"triage"> }): ReactNode {
  if (fixes.length === 0)
    return <Nothing icon={ShieldCheck} title="Nothing is waiting to be fixed" noun="risk" unread={unread} />;
  return (
    <ol className="fixes">
      {fixes.map(({ severity, culprit, problem, action, object, index, cut, subject }, at) => (
        <li key={keyOf(object)}>
          <span className={`badge ${severity}`} title={RISK_LEVELS[severity]}>
            {at + 1}
          </span>
          <div className="grow">
            <Ref to={culprit} target={cut ? { screen: "access-graph" } : toTriaged(subject)} />
            <span className="problem">{problem}</span>
            <p className="muted" title={action}>
              {action}
            </p>
          </div>
          {cut ? (
            <CutButton object={object} index={index} />
          ) : (
            <ButtonLink to={toYaml(object)} aria-label={`Open ${object.name}`}>
              <FileCode2 size={13} aria-hidden /> Open
            </ButtonLink>
          )}
        </li>
      ))}
    </ol>
  );
}
