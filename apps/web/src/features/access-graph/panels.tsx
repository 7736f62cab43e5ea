import { capitalized, identityOf, isSubject } from "@rolegraph/rbac";
import { Minus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { StepProof } from "../../components/proof/grants.tsx";
import { spellSubject } from "../../components/subject-field.tsx";
import { useParam } from "../../routing/address.ts";
import { toGraphFrom, toObject } from "../../routing/destinations.ts";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Ref } from "../../ui/ref.tsx";
import type { AccessAnswer, DrawnEdge, DrawnNode } from "./layout.ts";
import { canExpand, expanding, toEdge, wordsOfEdge } from "./parts.tsx";

export function EdgePanel({ answer, edge }: { answer: AccessAnswer; edge: DrawnEdge }): ReactNode {
  const { step, subject, label } = edge;
  const isOfFold = answer.nodes.some(
    ({ id, folded, type, object }) =>
      (id === edge.from || id === edge.to) && (folded !== undefined || (type === "role" && !object)),
  );
  return (
    <Panel eyebrow="Proof" title={wordsOfEdge(answer, edge).join(" ")}>
      <div className="scroll pad stack">
        {step && subject && (
          <p>
            {isOfFold && "One of them: "}
            <Ref to={subject} /> can {step.action}
            {step.namespace && ` in ${step.namespace}`}
            {step.object && `, which gives ${step.gives}`}.
          </p>
        )}
        {step ? (
          <StepProof step={step} identity={subject && identityOf(subject)} />
        ) : (
          <p className="muted">
            {label === "runs as"
              ? "The workload's pods name this account, so whoever takes one over has the account's token."
              : "A member list says so, or Kubernetes itself puts the subject in this group."}
          </p>
        )}
      </div>
    </Panel>
  );
}

export function NodePanel({ answer, node }: { answer: AccessAnswer; node: DrawnNode }): ReactNode {
  const expand = useParam("expand");
  const { id, type, label, detail, object, folded } = node;
  const subject = object && isSubject(object) ? object : undefined;
  const sides = [
    ["Ways in", answer.edges.filter(({ to }) => to === id)],
    ["Ways on", answer.edges.filter(({ from }) => from === id)],
  ] as const;
  return (
    <Panel eyebrow={folded ? "Look-alikes" : type === "target" ? "Target" : node.kind} title={label}>
      <div className="scroll pad stack">
        <p className="muted">{capitalized(detail)}</p>
        <div className="row wrap">
          {canExpand(node) && (
            <ButtonLink to={expanding(expand, node)}>
              <Plus size={14} aria-hidden /> Expand
            </ButtonLink>
          )}
          {expand.includes(id) && (
            <ButtonLink to={{ params: { expand: expand.filter((each) => each !== id) } }}>
              <Minus size={14} aria-hidden /> Collapse
            </ButtonLink>
          )}
          {subject && <ButtonLink to={toGraphFrom(subject)}>Start from here</ButtonLink>}
          {subject && (
            <ButtonLink to={{ screen: "access-graph", params: { to: spellSubject(subject) } }}>
              Who can become it
            </ButtonLink>
          )}
          {object && type !== "workload" && (
            <ButtonLink to={toObject(object)}>{subject ? "All its access" : "Its rules"}</ButtonLink>
          )}
        </div>
        {sides.map(
          ([title, edges]) =>
            edges.length > 0 && (
              <section key={title} className="stack tight">
                <h3>{title}</h3>
                {edges.map((edge) => (
                  <TextLink key={edge.id} to={toEdge(edge)}>
                    {wordsOfEdge(answer, edge).join(" ")}
                  </TextLink>
                ))}
              </section>
            ),
        )}
      </div>
    </Panel>
  );
}
