import { CHANGE_EXAMPLES } from "@rolegraph/demo";
import { GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { Examples } from "../../components/editor/examples.tsx";
import { changeDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useParam } from "../../routing/address.ts";
import { Segments } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Empty } from "../../ui/states.tsx";
import { CanApplyView } from "./can-apply-view.tsx";
import { ChangeEditor } from "./change-editor.tsx";
import { CompareView } from "./compare-view.tsx";
import { DiffView } from "./diff-view.tsx";
import { DriftView } from "./drift-view.tsx";
import "./changes.css";

const TABS = [
  { value: undefined, label: "What changes" },
  { value: "apply", label: "Who may apply it" },
  { value: "drift", label: "Drift" },
  { value: "compare", label: "Compare two" },
] as const;

function NoChange(): ReactNode {
  const examples = <Examples draft={changeDraft} examples={CHANGE_EXAMPLES} />;
  return (
    <Empty icon={GitCompareArrows} title="Try a change before you make it" actions={examples}>
      Paste manifests to see who gains and loses what, and who may apply them. Nothing is sent anywhere, and nothing is
      applied.
    </Empty>
  );
}

export function ChangesScreen(): ReactNode {
  const tab = useParam("tab");
  const { unchanged } = useSource();
  return (
    <div className="pane">
      <ScreenHeading title="Changes">
        <Segments label="Question" param="tab" choices={TABS} />
      </ScreenHeading>
      {tab === "compare" ? (
        <CompareView />
      ) : (
        <div className="screen">
          <ChangeEditor />
          {tab === "drift" ? (
            <DriftView />
          ) : !unchanged ? (
            <NoChange />
          ) : tab === "apply" ? (
            <CanApplyView />
          ) : (
            <DiffView />
          )}
        </div>
      )}
    </div>
  );
}
