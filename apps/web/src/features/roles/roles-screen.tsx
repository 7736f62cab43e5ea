import { PANEL_PARAMS } from "@rolegraph/links";
import type { RoleSummary } from "@rolegraph/questions";
import { keyOf, qualifiedName, type ObjectRef } from "@rolegraph/rbac";
import { Layers } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { PagedList } from "../../components/paged-list.tsx";
import { useAnswer, useIsSlice, usePagedAnswer } from "../../data/use-answer.ts";
import { useOpenRole } from "../../data/use-open-role.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { cleared } from "../../routing/destinations.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { Link } from "../../ui/link.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Empty } from "../../ui/states.tsx";
import { asOneTabStop, sectionStart } from "../../ui/virtual-list.tsx";
import { RoleDetail, useRules } from "./role-detail.tsx";
import "./roles.css";

function sectionOf({ aggregated, builtIn, kind }: RoleSummary): string {
  return aggregated ? "Aggregated" : builtIn ? "Built in" : `${kind}s`;
}

function RoleList({ open }: { open: Omit<ObjectRef, "kind"> | undefined }): ReactNode {
  const { q, own: hideBuiltIn } = useParams();
  const [query, more] = usePagedAnswer("role-list", { q, hideBuiltIn });
  return (
    <nav className="sidebar" aria-label="Roles">
      <div className="stack">
        <Filter label="Filter roles" param="q" />
        <Toggle param="own">Hide {query.data?.builtIn} built-in</Toggle>
      </div>
      <PagedList
        label="Roles"
        query={query}
        onMore={more}
        rowHeight={30}
        resetKey={q}
        onKeyDown={asOneTabStop}
        noun="role"
        filtered={q !== undefined || hideBuiltIn}
      >
        {(role, index, items) => {
          const section = sectionStart(items, index, sectionOf);
          const params = {
            ...cleared([...PANEL_PARAMS, "feeder", "rule", "filter"]),
            role: role.name,
            namespace: role.namespace,
          };
          return (
            <>
              {section && <span className="eyebrow">{section}</span>}
              <Link
                className="entry"
                to={{ params }}
                current={role.name === open?.name && role.namespace === open.namespace}
                title={qualifiedName(role)}
              >
                <KindIcon kind={role.kind} aggregated={role.aggregated} />
                <span className="grow clip">
                  {role.name}
                  {role.namespace && <small className="clip">{role.namespace}</small>}
                </span>
                <span className="count" title="Effective rules">
                  {role.ruleCount}
                </span>
              </Link>
            </>
          );
        }}
      </PagedList>
    </nav>
  );
}

export function RolesScreen(): ReactNode {
  const [open, isSlice] = [useOpenRole(), useIsSlice()];
  const query = useAnswer("aggregation", open && { role: open.name, namespace: open.namespace });
  // Asked for here too, so that the rules need not wait for the graph.
  useRules(open);
  useEffect(() => {
    if (open) navigate({ params: { role: open.name, namespace: open.namespace } }, "replace");
  }, [open]);
  return (
    <div className="screen">
      {!isSlice && <RoleList open={open} />}
      {open ? (
        <Answered query={query}>
          {(aggregation) => <RoleDetail key={keyOf(aggregation.role)} aggregation={aggregation} />}
        </Answered>
      ) : (
        <Empty icon={Layers} title="No role to show">
          Choose one from the list, or another source in the top bar.
        </Empty>
      )}
    </div>
  );
}
