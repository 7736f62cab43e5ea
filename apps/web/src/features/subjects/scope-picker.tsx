import { joinNames, joinWords, type NamespaceGroup } from "@rolegraph/rbac";
import { Folder, Globe } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useNamespaces } from "../../data/completions.ts";
import { navigate } from "../../routing/address.ts";
import { CompletingField } from "../../ui/completing-field.tsx";
import { More } from "../../ui/folded.tsx";
import { Link } from "../../ui/link.tsx";

const MAX_SCOPES = 5;

/** `namespace` is "" for cluster-wide. */
export function ScopePicker({
  scopes,
  namespace,
}: {
  scopes: readonly NamespaceGroup[];
  namespace: string;
}): ReactNode {
  const current = scopes.find(({ namespaces }) => namespaces.includes(namespace));
  const [limit, setLimit] = useState(MAX_SCOPES);
  const shown = scopes.filter((scope, index) => index < limit || scope === current);
  const hidden = scopes.reduce((sum, scope) => sum + (shown.includes(scope) ? 0 : scope.namespaces.length), 0);
  return (
    <div className="toolbar scopes" role="group" aria-label="Scope">
      <Link className="scope-choice" to={{ params: { namespace: "" } }} current={namespace === ""}>
        <Globe size={13} aria-hidden /> Cluster-wide
      </Link>
      {shown.map((scope) => {
        const { namespaces, roles } = scope;
        const name = scope === current ? namespace : namespaces[0];
        const title = `${joinNames(roles, 4)} in ${joinWords(namespaces, 12)}`;
        return (
          <Link
            key={namespaces[0]}
            className="scope-choice"
            to={{ params: { namespace: name } }}
            current={scope === current}
            title={title}
          >
            <Folder size={13} aria-hidden /> {name}
            {namespaces.length > 1 && <span className="muted">+{namespaces.length - 1} alike</span>}
          </Link>
        );
      })}
      <More hidden={hidden} onClick={() => setLimit(limit * 4)} />
      <span className="grow" />
      <CompletingField
        label="Namespace"
        placeholder="Any other namespace"
        value={current ? "" : namespace}
        useOptions={useNamespaces}
        onCommit={(value) => navigate({ params: { namespace: value } })}
      />
    </div>
  );
}
