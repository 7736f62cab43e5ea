import type { ItemOf } from "@rolegraph/questions";
import { subjectOfUser } from "@rolegraph/rbac";
import { DENIAL_HEADLINES, furtherMisses, scopeOfDenial, verbOfDenial } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { NearMisses } from "../../components/proof/near-misses.tsx";
import { SourceLink } from "../../components/source-link.tsx";
import { toObject, toSubject } from "../../routing/destinations.ts";
import { TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { Notice } from "../../ui/states.tsx";

function Diagnosis({ diagnosis }: { diagnosis: ItemOf<"explain">["diagnoses"][number] }): ReactNode {
  const { message, fix, object, source } = diagnosis;
  return (
    <li className="diagnosis">
      <b>Cause</b>
      <p>
        {message}{" "}
        {object && /Role(Binding)?$/.test(object.kind) && <TextLink to={toObject(object)}>Open {object.name}</TextLink>}{" "}
        {source && <SourceLink source={source} />}
      </p>
      {fix && (
        <>
          <b>Fix</b>
          <p>{fix}</p>
        </>
      )}
    </li>
  );
}

export function DenialCard({ item }: { item: ItemOf<"explain"> }): ReactNode {
  const { text, kind, user, namespace, rules, verdict, explanation, notes, diagnoses } = item;
  const subject = user === undefined ? undefined : subjectOfUser(user);
  const [headline, misses] = [DENIAL_HEADLINES[kind], furtherMisses(item)];
  return (
    <li className="card">
      <div className="verdict stack tight">
        <div className="row wrap">
          {headline ? (
            <b>{headline}</b>
          ) : (
            <>
              {subject ? <Ref to={subject} target={toSubject(subject, namespace ?? "")} /> : "Someone"}{" "}
              {rules.length > 0 ? `${verbOfDenial(item)} this ${scopeOfDenial(item)}` : "lacks a permission"}
            </>
          )}
          {verdict === "yes" && <span className="badge good">Allowed now</span>}
          {verdict === "unknown" && <span className="badge warning">Unknown here</span>}
        </div>
        <code className="muted">{text}</code>
        {explanation && <p>{explanation}</p>}
      </div>
      <RuleList rules={rules} mark="missing" />
      {diagnoses.length + misses.length + notes.length > 0 && (
        <div className="verdict stack tight">
          {diagnoses.length > 0 && (
            <ul className="stack tight" aria-label="Causes">
              {diagnoses.map((diagnosis) => (
                <Diagnosis key={diagnosis.cause} diagnosis={diagnosis} />
              ))}
            </ul>
          )}
          <NearMisses misses={misses} />
          {notes.map((note) => (
            <Notice key={note}>{note}</Notice>
          ))}
        </div>
      )}
    </li>
  );
}
