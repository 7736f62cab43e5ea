import type { Risk } from "@rolegraph/audit";
import { count, keyOf } from "@rolegraph/rbac";
import { RISK_LEVELS } from "@rolegraph/reports";
import type { ReactNode } from "react";
import { useParam } from "../../routing/address.ts";
import { toSubject, toYaml } from "../../routing/destinations.ts";
import { Folded } from "../../ui/folded.tsx";
import { WhyLink } from "../../ui/link.tsx";
import { KindIcon, Ref } from "../../ui/ref.tsx";
import { Notice, SeverityIcon } from "../../ui/states.tsx";
import { Grants } from "../proof/grants.tsx";

import "./risks.css";

const SUBJECTS_SHOWN = 24;

export function keyOfRisk({ rule, subject, namespace = "", cause }: Risk): string {
  return `${rule}:${keyOf(subject)}:${namespace}:${cause.name}`;
}

export function RiskItem({ risk, action }: { risk: Risk; action?: ReactNode }): ReactNode {
  const { severity, title, subject, namespace, subjects, subjectCount, workloads, cis, condition } = risk;
  // Links from the first release name the role even where the binding is the cause.
  const keys = [risk.cause, risk.grants[0]?.origin ?? risk.cause].map((cause) => keyOfRisk({ ...risk, cause }));
  const cited = risk.grants.map(({ origin }) => origin).find((origin) => keyOf(origin) === keyOf(risk.cause));
  const open = keys.includes(useParam("open") ?? "");

  return (
    <div className={`result ${open ? "open" : ""}`}>
      <SeverityIcon severity={severity} label={RISK_LEVELS[severity]} />
      <div className="stack grow">
        <div className="row wrap">
          <b>{title}</b>
          <Ref to={subject} target={toSubject(subject, namespace ?? "")} />
          {subjectCount > 1 && <span className="badge">and {count(subjectCount - 1, "other")}</span>}
          {namespace === undefined && <span className="badge warning">Cluster-wide</span>}
          {workloads[0] && (
            <span className="ref muted small">
              <KindIcon kind={workloads[0].kind} size={13} />
              {workloads[0].kind} {workloads[0].name}
              {workloads.length > 1 && ` and ${workloads.length - 1} more`}
            </span>
          )}
          <span className="grow" />
          {cis && <span className="muted small">CIS {cis}</span>} {action}
          <WhyLink
            className="button quiet why"
            id={keyOfRisk(risk)}
            open={open}
            aria-label={`Why: ${title}, ${subject.name}`}
          />
        </div>
        <p className="muted">{risk.message}</p>
        {open && (
          <div className="stack details">
            <p>
              {risk.why}{" "}
              {condition && (
                <>
                  <b>Only if:</b> {condition}
                </>
              )}
            </p>
            <Notice tone="good">
              <b>Narrowest repair.</b> {risk.repair}{" "}
              <Ref to={risk.cause} target={cited && toYaml(cited, cited.index)} />
            </Notice>
            {subjects.length > 1 && (
              <div className="row wrap holders">
                <Folded first={SUBJECTS_SHOWN}>
                  {subjects.map((each, index) => (
                    <span key={index}>
                      <Ref to={each.subject} target={toSubject(each.subject, each.namespace ?? "")} />{" "}
                      {each.namespace && <span className="muted">in {each.namespace}</span>}
                    </span>
                  ))}
                </Folded>
                {subjectCount > subjects.length && <span className="muted">Filter by name to find the others.</span>}
              </div>
            )}
            <Grants grants={risk.grants} />
          </div>
        )}
      </div>
    </div>
  );
}
