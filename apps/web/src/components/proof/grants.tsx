import type { Escalation } from "@rolegraph/audit";
import {
  capitalized,
  count,
  type Grant,
  GRANT_NOUNS,
  type Identity,
  keyOf,
  RULE_STATUS_NOTES,
  subjectOfUser,
  uncapitalized,
  userNameOf,
} from "@rolegraph/rbac";
import { Fragment, type ReactNode, useState } from "react";
import { toRole } from "../../routing/destinations.ts";
import { Button } from "../../ui/controls.tsx";
import { TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Rule } from "../../ui/rule.tsx";
import { Notice } from "../../ui/states.tsx";
import { DeployedBy, OriginLink } from "../source-link.tsx";

import "./proof.css";

const FIRST_SHOWN = 12;

function Step({ lead, children }: { lead: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <span className="lead">{lead}</span>
      <div className="grow">{children}</div>
    </li>
  );
}

/** One chain: subject → group → binding → role → feeders → rule → line. */
function GrantChain({ grant, identity }: { grant: Grant; identity?: Identity }): ReactNode {
  const { subject, binding, role, chains, moreChains, origin, rule } = grant;
  const [shortest = [], ...others] = chains;
  const member =
    identity?.user !== undefined && (subject.kind === "Group" || userNameOf(subject) !== identity.user)
      ? identity.user
      : undefined;
  const note = RULE_STATUS_NOTES[origin.standing];
  const deployers = [binding.source?.via, origin.source?.via]
    .filter((via) => via !== undefined)
    .filter((via, index, [first]) => index === 0 || via.name !== first?.name);

  return (
    <ol className="chain card" aria-label={`Through ${binding.name}`}>
      {member !== undefined && (
        <Step lead="Subject">
          <Ref to={subjectOfUser(member)} />
        </Step>
      )}
      <Step lead={member === undefined ? "Subject" : "is in"}>
        <Ref to={subject} />
      </Step>
      <Step lead={binding.authorizer ? "named in" : "bound by"}>
        {binding.authorizer ? <b>{GRANT_NOUNS[binding.authorizer]}</b> : <Ref to={binding} />}{" "}
        {(binding.namespace === undefined || binding.authorizer) && (
          <span className="muted small">
            {binding.namespace === undefined ? "cluster-wide" : `in ${binding.pattern ?? binding.namespace}`}
          </span>
        )}{" "}
        {binding.authorizer && <span className="badge">Outside RBAC</span>}
      </Step>
      <Step lead="to role">
        <Ref to={role} aggregated={shortest.length > 0} target={toRole(role, shortest.at(-1))} />
      </Step>
      {shortest.map((name, index) => (
        <Step key={name} lead="fed by">
          <Ref to={{ kind: "ClusterRole", name }} aggregated={index < shortest.length - 1} />
        </Step>
      ))}
      <Step lead="rule">
        <div className="stack tight">
          <Rule rule={rule} />
          <span>
            <OriginLink origin={origin} />
          </span>
          {others.map((chain, index) => (
            <span key={index} className="muted small">
              Also as {role.name}
              {chain.map((name) => (
                <Fragment key={name}>
                  {" "}
                  ← <TextLink to={toRole({ name })}>{name}</TextLink>
                </Fragment>
              ))}
            </span>
          ))}
          {moreChains && <span className="muted small">More chains lead to the same rule.</span>}
          {note && (
            <Notice tone="warning">
              This is {origin.standing === "uncertain" ? "an " : ""}
              {note}.
            </Notice>
          )}
        </div>
      </Step>
      {deployers.map((via, index) => (
        <Step key={via.name} lead={index === 0 ? "brought by" : "and by"}>
          <DeployedBy via={via} />
        </Step>
      ))}
    </ol>
  );
}

export function Grants({ grants, identity }: { grants: readonly Grant[]; identity?: Identity }): ReactNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  return (
    <div className="grants">
      {grants.slice(0, shown).map((grant, index) => (
        <GrantChain key={keyOf(grant.binding) + String(index)} grant={grant} identity={identity} />
      ))}
      {grants.length > shown && (
        <Button onClick={() => setShown(shown * 4)}>Show more ({count(grants.length - shown, "grant")} left)</Button>
      )}
    </div>
  );
}

/** Why one step of an escalation path can be taken. */
export function StepProof({ step, identity }: { step: Escalation["steps"][number]; identity?: Identity }): ReactNode {
  return (
    <>
      {step.condition && (
        <Notice tone="warning">
          <b>Only if:</b> {step.condition}
        </Notice>
      )}
      {step.operator && (
        <p className="muted">
          {capitalized(step.operator.title)} takes this step for whoever writes its resources.{" "}
          {step.operator.closedBy && `To close it: ${uncapitalized(step.operator.closedBy)}`}
        </p>
      )}
      {step.grants.length > 0 ? (
        <Grants grants={step.grants} identity={identity} />
      ) : (
        <p className="muted">
          This takes no binding: it follows from the step before, or from being in system:masters.
        </p>
      )}
    </>
  );
}
