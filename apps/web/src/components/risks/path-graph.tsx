import type { Escalation } from "@rolegraph/audit";
import { count, keyOf } from "@rolegraph/rbac";
import { Crown, Flag, KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useParam } from "../../routing/address.ts";
import { Link } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { StepProof } from "../proof/grants.tsx";

import "./risks.css";

/** A path from left to right. It is a list to a screen reader, and each step opens its proof below. */
export function PathGraph({
  path: { subject, target, title, steps, subjectCount },
}: {
  path: Pick<Escalation, "subject" | "target" | "title" | "steps" | "subjectCount">;
}): ReactNode {
  const open = useParam("open");
  const idOf = (index: number): string => `${target}:${keyOf(subject)}:${index}`;
  const opened = steps.find((_, index) => idOf(index) === open);
  const Goal = target === "cluster-admin" ? Crown : Flag;
  const goal = (
    <span className={`stop goal ${target === "cluster-admin" ? "error" : ""}`}>
      <Goal size={14} aria-hidden /> {target === "cluster-admin" ? target : title}
    </span>
  );
  // A way to a request ends at whoever may make it.
  const endsAtHolder = steps.at(-1)?.object !== undefined;
  return (
    <div className="path stack">
      <ol aria-label={`From ${subject.name} to ${target}`}>
        <li>
          <span className="stop">
            <Ref to={subject} />
            {subjectCount !== undefined && <span className="badge">and {count(subjectCount - 1, "other")}</span>}
          </span>
        </li>
        {steps.map((step, index) => (
          <li key={index}>
            <Link
              className={`hop ${step.condition ? "conditional" : ""}`}
              to={{ params: { open: step === opened ? undefined : idOf(index) } }}
              aria-expanded={step === opened}
              title={step.condition}
            >
              <span>{step.rule === "cluster-admin" ? "holds" : step.action}</span>
              <small>
                {[step.namespace && `in ${step.namespace}`, step.condition && "if a condition holds"]
                  .filter(Boolean)
                  .join(", ")}
              </small>
            </Link>
            {index === steps.length - 1 && !endsAtHolder ? (
              goal
            ) : (
              <span className="stop">
                {step.object && !step.object.kind.endsWith("Role") ? (
                  <Ref to={step.object} />
                ) : (
                  <>
                    <KeyRound size={14} aria-hidden /> {step.gives}
                  </>
                )}
              </span>
            )}
          </li>
        ))}
        {endsAtHolder && (
          <li>
            <span className="hop">
              <span>may</span>
              <small />
            </span>
            {goal}
          </li>
        )}
      </ol>
      {opened && <StepProof step={opened} />}
    </div>
  );
}
