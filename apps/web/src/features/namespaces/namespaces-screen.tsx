import { count } from "@rolegraph/rbac";
import { FolderOpen } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { PagedList } from "../../components/paged-list.tsx";
import { usePagedAnswer } from "../../data/use-answer.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Filter } from "../../ui/controls.tsx";
import { Link } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Empty } from "../../ui/states.tsx";
import { asOneTabStop } from "../../ui/virtual-list.tsx";
import { NamespaceDetail } from "./namespace-detail.tsx";
import "./namespaces.css";

export function NamespacesScreen(): ReactNode {
  const { q, namespace } = useParams();
  const [query, more] = usePagedAnswer("namespaces", { q });
  const first = query.data?.items[0]?.name;
  useEffect(() => {
    if (namespace === undefined && first !== undefined) navigate({ params: { namespace: first } }, "replace");
  }, [namespace, first]);
  return (
    <div className="screen">
      <nav className="sidebar picker" aria-label="Namespaces">
        <div className="stack">
          <Filter label="Filter namespaces" param="q" />
        </div>
        <PagedList
          label="Namespaces"
          query={query}
          onMore={more}
          rowHeight={30}
          resetKey={q}
          onKeyDown={asOneTabStop}
          noun="namespace"
          filtered={q !== undefined}
        >
          {({ name, bindingCount }) => (
            <Link
              className="entry"
              to={{ screen: "namespaces", params: { namespace: name, q } }}
              current={name === namespace}
            >
              <KindIcon kind="Namespace" />
              <span className="grow clip">{name}</span>
              {bindingCount > 0 && (
                <span className="count" title={count(bindingCount, "RoleBinding")}>
                  {bindingCount}
                </span>
              )}
            </Link>
          )}
        </PagedList>
      </nav>
      {namespace === undefined ? (
        <>
          <h1 className="hidden">Namespaces</h1>
          <Empty icon={FolderOpen} title="Choose a namespace">
            See who can read, change and administer it, and what reaches in and out.
          </Empty>
        </>
      ) : (
        <NamespaceDetail key={namespace} namespace={namespace} />
      )}
    </div>
  );
}
