import type { Violation } from "@rolegraph/audit";
import { formatRequest, isSuperuser, keyOf } from "@rolegraph/rbac";
import { Scissors } from "lucide-react";
import type { ReactNode } from "react";
import { useParam } from "../../routing/address.ts";
import { toSubject } from "../../routing/destinations.ts";
import { Folded } from "../../ui/folded.tsx";
import { WhyLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Notice } from "../../ui/states.tsx";
import { Grants } from "../proof/grants.tsx";
import { NearMisses } from "../proof/near-misses.tsx";
import { ServerCheck } from "../proof/server-check.tsx";
import { PathGraph } from "../risks/path-graph.tsx";
import { OriginLink } from "../source-link.tsx";

const EDITS_SHOWN = 4;

function Cut({ cut }: Pick<Violation, "cut">): ReactNode {
  return (
    <Notice icon={Scissors}>
      <ul className="stack tight" aria-label="Smallest cut">
        <Folded first={EDITS_SHOWN} inList>
          {cut.map(({ object, index: rule, source, message }, index) => (
            <li key={index}>
              <b>{index === 0 ? "Smallest cut:" : "And:"}</b> {message}.{" "}
              <OriginLink origin={{ ...object, index: rule, source }} />
            </li>
          ))}
        </Folded>
      </ul>
    </Notice>
  );
}

/** One violation in a line, which opens to its proof. */
export function ViolationRow({ violation }: { violation: Violation }): ReactNode {
  const { check, subject, message, request: spec, grants, namespaces, steps, goal, cut, nearMisses } = violation;
  const id = `${check} ${keyOf(subject)}`;
  // A step of the path is opened by the same parameter.
  const opened = useParam("open");
  const open = opened === id || opened?.startsWith(`${check}:${keyOf(subject)}:`) === true;
  const request = spec.resourceAttributes ?? spec.nonResourceAttributes;

  return (
    <li className={`violation ${open ? "open" : ""}`}>
      <div className="row">
        <p className="grow">
          <Ref to={subject} target={toSubject(subject, namespaces?.[0] ?? "")} /> {message}
        </p>
        <WhyLink id={id} open={open} aria-label={`Why ${subject.name} violates ${check}`} />
      </div>
      {open && (
        <div className="stack">
          {cut.length > 0 && <Cut cut={cut} />}
          {steps && goal ? (
            <PathGraph path={{ subject, target: check, title: formatRequest(goal), steps }} />
          ) : (
            <Grants grants={grants} identity={spec} />
          )}
          {isSuperuser(spec) && <p>The API server allows system:masters everything before it looks at any binding.</p>}
          {nearMisses &&
            (nearMisses.length > 0 ? (
              <NearMisses misses={nearMisses} />
            ) : (
              <p className="muted">No RBAC rule allows this, and none nearly does.</p>
            ))}
          {request && <ServerCheck identity={spec} request={request} />}
        </div>
      )}
    </li>
  );
}
