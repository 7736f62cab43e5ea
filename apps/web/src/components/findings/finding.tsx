import type { Finding } from "@rolegraph/audit";
import { formatRef } from "@rolegraph/rbac";
import { ChevronDown, ChevronRight, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Ref } from "../../ui/ref.tsx";
import { SeverityIcon } from "../../ui/states.tsx";
import { onDemand } from "../on-demand.tsx";
import { shortFileName, SourceLink } from "../source-link.tsx";
import "./findings.css";

const FixPreview = onDemand("fix", async () => (await import("./fix-preview.tsx")).FixPreview, true);

export function keyOfFinding({ rule, object, message, line }: Finding): string {
  return JSON.stringify([rule, object, message, line]);
}

/** `unfolded` shows the fix's diff from the start. */
export function FindingItem({ finding, unfolded = false }: { finding: Finding; unfolded?: boolean }): ReactNode {
  const { rule, severity, object, message, file, line = 1, fix } = finding;
  const [open, setOpen] = useState(unfolded);
  const Chevron = open ? ChevronDown : ChevronRight;
  const isRefused = rule === "invalid-object" || !/Role(Binding)?$/.test(object.kind);
  return (
    <div className="result">
      <SeverityIcon severity={severity} />
      <div className="stack tight grow">
        <div className="row wrap">
          {isRefused ? (
            <b>{object.kind === "File" ? shortFileName(object.name) : formatRef(object)}</b>
          ) : (
            <Ref to={object} />
          )}
          <code className="muted">{rule}</code>
          <span className="grow" />
          {file !== undefined && <SourceLink source={{ file, line }} />}
        </div>
        <p>{message}</p>
        {fix && (
          <button className="row fix-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Wrench size={13} aria-hidden /> {fix.title} <Chevron size={13} aria-hidden />
          </button>
        )}
        {fix && open && <FixPreview fix={fix} />}
      </div>
    </div>
  );
}
