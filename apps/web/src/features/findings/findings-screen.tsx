import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { TableExport } from "../../components/export-menu.tsx";
import { FindingItem, keyOfFinding } from "../../components/findings/finding.tsx";
import { NamespaceFilter } from "../../components/namespace-filter.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { Filter } from "../../ui/controls.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { SeverityChoice } from "../../ui/severity-choice.tsx";

const ABOUT =
  "Mistakes that Kubernetes accepts without a word. Notes are harmless, or cannot be known from what was read.";

export function FindingsScreen(): ReactNode {
  const { q, severity, namespace } = useParams();
  const [query, more] = usePagedAnswer("lint", { q, severity, namespace });
  return (
    <div className="pane">
      <ScreenHeading title="Findings" about={ABOUT}>
        <NamespaceFilter /> <SeverityChoice answer={query.data} />
        <Filter label="Filter findings" param="q" />
        <TableExport question="lint" params={{ q, severity, namespace }} />
      </ScreenHeading>
      <PagedList
        label="Findings"
        query={query}
        what="Checking every role and binding"
        onMore={more}
        rowHeight={72}
        resetKey={`${q ?? ""}/${severity ?? ""}`}
        noun="finding"
        filtered={(q ?? severity ?? namespace) !== undefined}
        none={{ icon: CircleCheck, title: "No findings", children: "Every rule and selector does what it says." }}
      >
        {(finding) => <FindingItem key={keyOfFinding(finding)} finding={finding} />}
      </PagedList>
    </div>
  );
}
