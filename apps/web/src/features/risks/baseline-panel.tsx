import { Unread } from "../../ui/unread.tsx";
import { type BaselineEntry, describeAcceptance } from "@rolegraph/audit";
import type { BaselineCounts } from "@rolegraph/questions";
import { capitalized, count } from "@rolegraph/rbac";
import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Download, Upload, X } from "lucide-react";
import type { ReactNode } from "react";
import { chosenFiles, readTexts } from "../../components/editor/dropped-files.ts";
import { saveFile } from "../../components/editor/save-files.ts";
import { baselineDraft } from "../../data/drafts.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { BASELINE_FILE, keepBaseline, useBaseline } from "../../data/use-baseline.ts";
import { inWorker } from "../../data/worker-client.ts";
import { toPanel } from "../../routing/destinations.ts";
import { useStore } from "../../routing/store.ts";
import { Button, IconButton } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Folded } from "../../ui/folded.tsx";
import { TextLink } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { ErrorNotice, Notice } from "../../ui/states.tsx";

const ENTRIES_FIRST = 20;

const returnedIn = (counts: readonly BaselineCounts[]): BaselineCounts["returned"] =>
  counts.flatMap(({ returned }) => returned);
const staleIn = (counts: readonly BaselineCounts[]): BaselineEntry[] => counts.flatMap(({ stale = [] }) => stale);

/** Tells what the baseline has taken out of the list, and what about it needs a look. */
export function BaselineNotice({ counts }: { counts: readonly BaselineCounts[] }): ReactNode {
  const { baseline } = useBaseline();
  if (baseline === undefined) return null;
  const [back, stale] = [returnedIn(counts).length, staleIn(counts).length];
  return (
    <div className="notices" role="status">
      <Notice tone={back > 0 ? "warning" : "note"}>
        The baseline accepts{" "}
        {count(
          counts.reduce((sum, { accepted }) => sum + accepted, 0),
          "result",
        )}
        . {back > 0 && `${count(back, "has", "have")} come back, expired or worse. `}
        {stale > 0 && `${count(stale, "entry no longer occurs", "entries no longer occur")}. `}
        <TextLink to={toPanel("baseline")}>Review and save it</TextLink>
      </Notice>
    </div>
  );
}

interface EntriesProps {
  readonly title: string;
  readonly entries: readonly BaselineEntry[];
  readonly onRemove: (ids: string[]) => void;
}

function Entries({ title, entries, onRemove }: EntriesProps): ReactNode {
  if (entries.length === 0) return null;
  return (
    <section aria-label={title}>
      <div className="table-section row">
        <h3 className="grow">{title}</h3>
        <button className="link" onClick={() => onRemove(entries.map(({ id }) => id))}>
          Remove {entries.length > 1 ? `all ${entries.length}` : "it"}
        </button>
      </div>
      <ul className="baseline-entries">
        <Folded first={ENTRIES_FIRST} inList>
          {entries.map((entry, index) => (
            <li key={index} className="row">
              <span className="grow">
                <code>{entry.id}</code>
                <p className="muted small">{capitalized(describeAcceptance(entry)) || "No reason is given"}</p>
              </span>
              <IconButton icon={X} label={`Remove ${entry.id}`} onClick={() => onRemove([entry.id])} />
            </li>
          ))}
        </Folded>
      </ul>
    </section>
  );
}

export function BaselinePanel(): ReactNode {
  const { baseline, source } = useBaseline();
  const name = useStore(baselineDraft).files[0]?.name ?? BASELINE_FILE;
  const { data } = useAnswer("triage", baseline === undefined ? undefined : { baseline, limit: 0 }, source);
  const parsed = useQuery({
    queryKey: ["baseline", baseline],
    queryFn: baseline === undefined ? skipToken : () => inWorker((api) => api.parseBaseline(baseline)),
  });
  const open = useMutation({
    mutationFn: async (files: File[]) => {
      for (const file of await readTexts(chosenFiles(files.slice(0, 1)), 0)) {
        await inWorker((api) => api.parseBaseline(file.text, file.name));
        keepBaseline(file.text, `opening of ${file.name}`, file.name);
      }
    },
  });
  const remove = useMutation({
    mutationFn: async (ids: string[]) =>
      keepBaseline(
        await inWorker((api) => api.editBaseline(baseline, { risks: { remove: ids }, escalations: { remove: ids } })),
        "removal",
      ),
  });
  const counts = data ? [data.risks, data.paths] : [];
  const [returned, stale] = [returnedIn(counts), staleIn(counts)];
  const told = new Set([...returned.map(({ entry }) => entry), ...stale].map(({ id }) => id));
  const having = (status: string): BaselineEntry[] =>
    returned.filter((each) => each.status === status).map(({ entry }) => entry);
  const others = parsed.data
    ? [...parsed.data.risks, ...parsed.data.escalations].filter(({ id }) => !told.has(id))
    : [];
  return (
    <Panel eyebrow="Accepted risks and paths" title={baseline === undefined ? "No baseline" : name} wide>
      <div className="toolbar">
        <FileButton icon={Upload} label="Open a baseline" onChoose={open.mutate} />
        {baseline !== undefined && (
          <button className="button primary" onClick={() => saveFile({ name, text: baseline })}>
            <Download size={14} aria-hidden /> Save
          </button>
        )}
        {baseline !== undefined && <Button onClick={() => keepBaseline(undefined, "closing")}>Close it</Button>}
        {baselineDraft.undoLabel && (
          <button className="button quiet" onClick={() => baselineDraft.undo()}>
            Undo the {baselineDraft.undoLabel}
          </button>
        )}
      </div>
      <div className="scroll">
        <div className="pad stack">
          <p className="muted">
            A baseline stays in this tab until you save it. <code>rolegraph risks --baseline</code> and{" "}
            <code>escalations</code> read the same file. Drop one here, or accept a result to start one.
          </p>
          <ErrorNotice error={open.error ?? remove.error ?? parsed.error} />
          {data && !data.risks.stale && <Unread gaps={data.unread} />}
        </div>
        <Entries title="Expired" entries={having("expired")} onRemove={remove.mutate} />
        <Entries title="Worse than when accepted" entries={having("worse")} onRemove={remove.mutate} />
        <Entries title="No longer occurs" entries={stale} onRemove={remove.mutate} />
        <Entries title="Accepted" entries={others} onRemove={remove.mutate} />
      </div>
    </Panel>
  );
}
