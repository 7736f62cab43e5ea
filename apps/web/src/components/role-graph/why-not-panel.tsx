import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { useClusterRoles } from "../../data/completions.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { CompletingField } from "../../ui/completing-field.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Notice } from "../../ui/states.tsx";
import { Answered } from "../answered.tsx";

const MET = <Check size={14} color="var(--good)" aria-hidden />;
const FAILED = <X size={14} color="var(--bad)" aria-hidden />;

export function WhyNotPanel({ open }: { open: string }): ReactNode {
  const { "p.name": candidate, "p.aggregate": role = open } = useParams();
  const query = useAnswer("why-not", candidate ? { role, candidate } : undefined);
  return (
    <Panel eyebrow="Why a role does not feed" title={role}>
      <div className="scroll pad stack">
        <CompletingField
          label="ClusterRole"
          placeholder="Choose any ClusterRole"
          value={candidate ?? ""}
          useOptions={useClusterRoles}
          onCommit={(name) => navigate(toPanel("why-not", { name, aggregate: role }), "replace")}
        />
        {candidate && (
          <Answered query={query}>
            {({ verdict, chains, items }) => (
              <>
                <Notice tone={chains.length > 0 ? "good" : "warning"}>{verdict}</Notice>
                {items.map(({ matches, requirements }, index) => (
                  <section key={index} className="card pad stack tight">
                    <h3>
                      Selector {index + 1} {matches ? "matches" : "does not match"}
                    </h3>
                    {requirements.length === 0 && <p>The selector is empty, so it matches every ClusterRole.</p>}
                    {requirements.map(({ holds, text }) => (
                      <p key={text} className="ref" style={{ fontWeight: 400 }}>
                        {holds ? MET : FAILED} {candidate} {text}
                      </p>
                    ))}
                  </section>
                ))}
                <p className="row">
                  <span className="muted">Open</span> <Ref to={{ kind: "ClusterRole", name: candidate }} />
                </p>
              </>
            )}
          </Answered>
        )}
      </div>
    </Panel>
  );
}
