import { capitalized } from "@rolegraph/rbac";
import type { ComponentProps, ReactNode } from "react";
import { useParam } from "../routing/address.ts";
import { Filter } from "../ui/controls.tsx";
import { asOneTabStop } from "../ui/virtual-list.tsx";
import { PagedList } from "./paged-list.tsx";

interface Props<Item> extends Omit<ComponentProps<typeof PagedList<Item>>, "label"> {
  /** What goes below the filter. */
  readonly controls?: ReactNode;
}

/** The list beside a screen, from which one role, subject or namespace is chosen. */
export function SidebarList<Item>({ controls, filtered, ...list }: Props<Item>): ReactNode {
  const q = useParam("q");
  const label = `${capitalized(list.noun)}s`;
  return (
    <nav className="sidebar" aria-label={label}>
      <div className="stack">
        <Filter label={`Filter ${list.noun}s`} param="q" />
        {controls}
      </div>
      <PagedList {...list} label={label} resetKey={q} onKeyDown={asOneTabStop} filtered={q !== undefined || filtered} />
    </nav>
  );
}
