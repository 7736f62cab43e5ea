import { formatRef, keyOf } from "@rolegraph/rbac";
import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { FileEditor } from "../../components/editor/file-editor.tsx";
import { changeDraft, useDraft } from "../../data/draft.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { idOf, inWorker } from "../../data/worker-client.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { Checkbox } from "../../ui/controls.tsx";

const NOTHING: readonly never[] = [];

function Settings(): ReactNode {
  const { contexts } = useSource();
  const { mode, deletions, removeExtraPermissions, removeExtraSubjects } = useDraft(changeDraft);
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
      {mode === "reconcile" && (
        <>
          <Checkbox
            checked={removeExtraPermissions}
            onChange={(on) => changeDraft.update({ removeExtraPermissions: on })}
          >
            Remove extra permissions
          </Checkbox>
          <Checkbox checked={removeExtraSubjects} onChange={(on) => changeDraft.update({ removeExtraSubjects: on })}>
            Remove extra subjects
          </Checkbox>
        </>
      )}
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

/** A change from a link is shown beside the user's own, never in its place. */
function SharedChange(): ReactNode {
  const { recipe } = useSource();
  const query = useQuery({ queryKey: ["change-text", idOf(recipe)], queryFn: () => inWorker(recipe, "changeText") });
  return (
    <section className="pane file-editor" aria-label="Shared change">
      <div className="toolbar">
        <span className="grow">The change in this address</span>
        <button className="button" onClick={() => navigate({ params: { change: undefined, versus: undefined } })}>
          Edit my own change
        </button>
      </div>
      <Answered query={query}>
        {(text) => (
          <div className="scroll pad">
            <Code text={text} label="the change" />
          </div>
        )}
      </Answered>
    </section>
  );
}

export function ChangeEditor(): ReactNode {
  const { change, versus } = useParams();
  const problems = useAnswer("summary", {}).data?.changeProblems;
  if ((change ?? versus) !== undefined) return <SharedChange />;
  return (
    <FileEditor
      draft={changeDraft}
      label="Change"
      hint="Paste the manifests that you mean to apply."
      marked={problems ?? NOTHING}
    >
      <Settings />
    </FileEditor>
  );
}
