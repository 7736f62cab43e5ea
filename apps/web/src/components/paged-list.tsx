import { Unread } from "../ui/unread.tsx";
import type { Gap } from "@rolegraph/rbac";
import type { UseQueryResult } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Nothing, type EmptyProps } from "../ui/states.tsx";
import { VirtualList } from "../ui/virtual-list.tsx";
import { Answered } from "./answered.tsx";

interface Props<Item> extends Omit<ComponentProps<typeof VirtualList<Item>>, "items" | "total"> {
  readonly query: UseQueryResult<{
    readonly items: readonly Item[];
    readonly total: number;
    readonly unread: readonly Gap[];
  }>;
  /** As for `Answered`. */
  readonly what?: string;
  /** What the items are, such as "finding". */
  readonly noun: string;
  /** Whether a filter narrows the list, and so may be why the list is empty. */
  readonly filtered?: boolean;
  /** What to say if there is certainly none. */
  readonly none?: EmptyProps;
}

/** A paged answer as a list, or what stands in its place while it loads, has failed or is empty. */
export function PagedList<Item>({ query, what, noun, filtered, none, ...list }: Props<Item>): ReactNode {
  const claim = filtered
    ? { icon: SearchX, title: `No ${noun} matches the filter` }
    : (none ?? { icon: SearchX, title: `There is no ${noun}` });
  return (
    <Answered query={query} what={what}>
      {({ items, total, unread }) =>
        total === 0 ? (
          <Nothing noun={filtered ? `matching ${noun}` : noun} unread={unread} {...claim} />
        ) : (
          <>
            <VirtualList {...list} items={items} total={total} />
            <Unread gaps={unread} />
          </>
        )
      }
    </Answered>
  );
}
