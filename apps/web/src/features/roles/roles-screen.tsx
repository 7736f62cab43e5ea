import type { RoleSummary } from "@rolegraph/questions";
import { keyOf, qualifiedName, type ObjectRef } from "@rolegraph/rbac";
import { Layers, SearchX } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { navigate, useParam } from "../../app/address.ts";
import { CLOSE_PANEL } from "../../app/targets.ts";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { Filter, Toggle } from "../../ui/controls.tsx";
import { Link } from "../../ui/link.tsx";
import { PagedList } from "../../ui/paged-list.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { Answered, Empty } from "../../ui/states.tsx";
import { asOneTabStop, sectionStart } from "../../ui/virtual-list.tsx";
import { RoleDetail, useRules } from "./role-detail.tsx";
import "./roles.css";

function sectionOf({ aggregated, builtIn, kind }: RoleSummary): string {
  return aggregated ? "Aggregated" : builtIn ? "Built in" : `${kind}s`;
}

function RoleList({ open }: { open: Omit<ObjectRef, "kind"> | undefined }): ReactNode {
  const [q, hideBuiltIn] = [useParam("q"), useParam("own") !== undefined];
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
        empty={
          <Empty icon={SearchX} title="No role matches">
            Shorten the filter.
          </Empty>
        }
      >
        {(role, index, items) => {
          const section = sectionStart(items, index, sectionOf);
          const params = {
            ...CLOSE_PANEL.params,
            role: role.name,
            namespace: role.namespace,
            feeder: undefined,
            rule: undefined,
            filter: undefined,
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

/** The role that the address names or, if it names none, the one most worth seeing. */
export function useOpenRole(): Omit<ObjectRef, "kind"> | undefined {
  const [name, namespace] = [useParam("role"), useParam("namespace")];
  const focus = useAnswer("summary", {}).data?.focus;
  return name === undefined ? focus : { name, namespace };
}

export function RolesScreen(): ReactNode {
  const open = useOpenRole();
  const query = useAnswer("aggregation", open && { role: open.name, namespace: open.namespace });
  // Asked for here too, so that the rules need not wait for the graph.
  useRules(open);
  useEffect(() => {
    if (open) navigate({ params: { role: open.name, namespace: open.namespace } }, "replace");
  }, [open]);
  return (
    <div className="screen">
      <RoleList open={open} />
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
