import type { UseQueryResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { VirtualList } from "../ui/virtual-list.tsx";
import { Answered } from "./answered.tsx";

interface Props<Item> extends Omit<ComponentProps<typeof VirtualList<Item>>, "items" | "total"> {
  readonly query: UseQueryResult<{ readonly items: readonly Item[]; readonly total: number }>;
  /** As for `Answered`. */
  readonly what?: string;
  readonly empty: ReactNode;
}

/** A paged answer as a list, or what stands in its place while it loads, has failed or is empty. */
export function PagedList<Item>({ query, what, empty, ...list }: Props<Item>): ReactNode {
  return (
    <Answered query={query} what={what}>
      {({ items, total }) => (total === 0 ? empty : <VirtualList {...list} items={items} total={total} />)}
    </Answered>
  );
}
