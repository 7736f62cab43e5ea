import { formatRef, keyOf } from "@rolegraph/rbac";
import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { FileEditor } from "../../components/editor/file-editor.tsx";
import { NamespaceSetting } from "../../components/editor/namespace-setting.tsx";
import { SharedText } from "../../components/editor/shared-text.tsx";
import { changeDraft, type ChangeDraft, changeDraftOf, contextIn, driftDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { idOf, inWorker } from "../../data/worker-client.ts";
import { useParams } from "../../routing/address.ts";
import { withParams } from "../../routing/destinations.ts";
import { useStore } from "../../routing/store.ts";
import { Checkbox } from "../../ui/controls.tsx";
import { TextLink } from "../../ui/link.tsx";
import { Time } from "../../ui/time.tsx";

function Settings(): ReactNode {
  const { contexts, namespace } = useSource();
  const { mode, deletions, ...draft } = useStore(changeDraft);
  const option = (name: "removeExtraPermissions" | "removeExtraSubjects", label: string): ReactNode =>
    mode === "reconcile" && (
      <Checkbox checked={draft[name]} onChange={(on) => changeDraft.update({ [name]: on })}>
        {label}
      </Checkbox>
    );
  return (
    <>
      <label className="row small muted">
        Method
        <select className="input" value={mode} onChange={({ target }) => changeDraft.update({ mode: target.value })}>
          <option value="apply">kubectl apply</option>
          <option value="create">kubectl create</option>
          <option value="reconcile">kubectl auth reconcile</option>
          <option value="whole">Compare with this text as a whole state</option>
          {contexts.map(({ name }) => (
            <option key={name} value={`context:${name}`}>
              Compare with context {name}
            </option>
          ))}
        </select>
      </label>
      {contextIn(mode) === undefined && (
        <NamespaceSetting
          value={draft.defaultNamespace}
          fallback={namespace}
          onChange={(defaultNamespace) => changeDraft.update({ defaultNamespace })}
        />
      )}
      {option("removeExtraPermissions", "Remove extra permissions")}
      {option("removeExtraSubjects", "Remove extra subjects")}
      {deletions.map((ref) => (
        <button
          key={keyOf(ref)}
          className="badge error"
          aria-label={`Do not delete ${formatRef(ref)}`}
          onClick={() => changeDraft.update({ deletions: deletions.filter((each) => each !== ref) })}
        >
          Delete {formatRef(ref)} <X size={12} aria-hidden />
        </button>
      ))}
      {deletions.length === 0 && (
        <span className="muted small">To try a deletion, open a role's or binding's YAML.</span>
      )}
    </>
  );
}

function DriftSettings(): ReactNode {
  return (
    <NamespaceSetting
      value={useStore(driftDraft).defaultNamespace}
      fallback={useSource().namespace}
      onChange={(defaultNamespace) => driftDraft.update({ defaultNamespace })}
    />
  );
}

function TwoMoments({ from, to }: { from: string | undefined; to: string }): ReactNode {
  return (
    <aside className="sidebar" aria-label="The two moments">
      <div className="stack pad">
        <span className="eyebrow">From</span>
        <b>{from === undefined ? "Now" : <Time at={from} />}</b>
        <span className="eyebrow">To</span>
        <b>
          <Time at={to} />
        </b>
        <TextLink to={withParams({ screen: "history" }, { at: undefined, versusAt: undefined })}>
          Back to History
        </TextLink>
      </div>
    </aside>
  );
}

function TwoContexts({ to }: { to: string }): ReactNode {
  return (
    <aside className="sidebar" aria-label="The second context">
      <div className="stack pad">
        <span className="eyebrow">Compared with</span>
        <b>{to}</b>
        <TextLink to={{ params: { versusContext: undefined, versusCluster: undefined } }}>Edit my own change</TextLink>
      </div>
    </aside>
  );
}

function SharedChange(): ReactNode {
  const [{ description }, { tab }] = [useSource(), useParams()];
  const { data: shared = {} } = useQuery({
    queryKey: ["shared-change", idOf(description)],
    queryFn: () => inWorker<Partial<ChangeDraft>>((api, id) => api.draftOfChange(id(description))),
  });
  return (
    <SharedText
      noun="change"
      draft={changeDraftOf(tab)}
      shared={shared}
      own={{ params: { change: undefined, versus: undefined } }}
    >
      <div className="row wrap">
        {shared.mode && (
          <span className="badge">{shared.mode === "whole" ? "A whole state" : `Method: ${shared.mode}`}</span>
        )}
        {shared.deletions?.map((ref) => (
          <span key={keyOf(ref)} className="badge error">
            Delete {formatRef(ref)}
          </span>
        ))}
      </div>
    </SharedText>
  );
}

export function ChangeEditor(): ReactNode {
  const { change, versus, at, versusAt, versusContext, tab } = useParams();
  const problems = useAnswer("summary", {}).data?.changeProblems;
  if ((change ?? versus) !== undefined) return <SharedChange />;
  if (versusAt !== undefined) return <TwoMoments from={at} to={versusAt} />;
  if (versusContext !== undefined) return <TwoContexts to={versusContext} />;
  return (
    <FileEditor
      key={tab === "drift" ? tab : "change"}
      draft={changeDraftOf(tab)}
      label="Change"
      hint={
        tab === "drift" ? "Paste or drop your repository's manifests." : "Paste the manifests that you mean to apply."
      }
      marked={problems}
    >
      {tab === "drift" ? <DriftSettings /> : <Settings />}
    </FileEditor>
  );
}
