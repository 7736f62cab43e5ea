import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useParam } from "../../app/address.ts";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { Filter } from "../../ui/controls.tsx";
import { TableExport } from "../../ui/export-menu.tsx";
import { PagedList } from "../../ui/paged-list.tsx";
import { SeverityChoice, useSeverity } from "../../ui/severity-choice.tsx";
import { Empty } from "../../ui/states.tsx";
import { FindingItem, keyOfFinding } from "./finding.tsx";

export function FindingsScreen(): ReactNode {
  const [q, severity] = [useParam("q"), useSeverity()];
  const [query, more] = usePagedAnswer("lint", { q, severity });
  return (
    <div className="pane">
      <header className="heading">
        <div className="row wrap">
          <h1>Findings</h1>
          <span className="grow" />
          <SeverityChoice counts={query.data?.counts} />
          <Filter label="Filter findings" param="q" />
          <TableExport question="lint" params={{ q, severity }} />
        </div>
        <p className="muted">
          Mistakes that Kubernetes accepts without a word. Notes are harmless, or cannot be known from what was read.
        </p>
      </header>
      <PagedList
        label="Findings"
        query={query}
        what="Checking every role and binding"
        onMore={more}
        rowHeight={72}
        resetKey={`${q ?? ""}/${severity ?? ""}`}
        empty={
          <Empty icon={CircleCheck} title="No findings">
            {(q ?? severity)
              ? "Clear the filters to see the others."
              : "Every rule and selector that was read does what it says."}
          </Empty>
        }
      >
        {(finding) => <FindingItem key={keyOfFinding(finding)} finding={finding} />}
      </PagedList>
    </div>
  );
}
