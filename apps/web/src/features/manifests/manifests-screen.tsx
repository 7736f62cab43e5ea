import { CURRENT_DEFAULTS, DEFAULTS_VERSIONS } from "@rolegraph/defaults";
import { type ReactNode, useMemo } from "react";
import { FileEditor } from "../../components/editor/file-editor.tsx";
import { NamespaceSetting } from "../../components/editor/namespace-setting.tsx";
import { manifestsDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useStore } from "../../routing/store.ts";
import "./manifests.css";
import { Results } from "./results.tsx";

const HINT = "Paste YAML or JSON here, or drop files and folders.";
const MAX_FINDINGS = 1000;

function Settings(): ReactNode {
  const { contexts } = useSource();
  const { defaultNamespace, base } = useStore(manifestsDraft);
  const hasSnapshot = useAnswer("summary", {}).data?.hasSnapshot;
  return (
    <>
      <NamespaceSetting
        value={defaultNamespace}
        fallback="default"
        onChange={(text) => manifestsDraft.update({ defaultNamespace: text || "default" })}
      />
      <label className="row small muted">
        Laid over
        <select
          className="input"
          disabled={hasSnapshot}
          value={hasSnapshot ? "snapshot" : base}
          onChange={({ target }) => manifestsDraft.update({ base: target.value })}
        >
          {hasSnapshot && <option value="snapshot">The snapshot among the files</option>}
          {DEFAULTS_VERSIONS.toReversed().map((version) => (
            <option key={version} value={version === CURRENT_DEFAULTS ? "defaults" : `defaults:${version}`}>
              Defaults of Kubernetes {version}
            </option>
          ))}
          <option value="none">Nothing</option>
          {contexts.map(({ name }) => (
            <option key={name} value={`context:${name}`}>
              Context {name}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

export function ManifestsScreen(): ReactNode {
  const summary = useAnswer("summary", {});
  const lint = useAnswer("lint", { limit: MAX_FINDINGS }).data;
  const [problems, marked] = useMemo(() => {
    const findings = lint?.items ?? [];
    const found = new Set(findings.map(({ message }) => message));
    const others = summary.data?.problems.filter(({ message }) => !found.has(message)) ?? [];
    return [
      others,
      [...others, ...findings.map(({ file = "", line = 1, ...rest }) => ({ ...rest, source: { file, line } }))],
    ];
  }, [summary.data, lint]);
  return (
    <div className="screen">
      <h1 className="hidden">Manifests</h1>
      <FileEditor draft={manifestsDraft} label="Manifests" hint={HINT} marked={marked}>
        <Settings />
      </FileEditor>
      <Results summary={summary} problems={problems} lint={lint} />
    </div>
  );
}
