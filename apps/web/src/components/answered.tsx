import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { cancelWork } from "../data/cancel.ts";
import { Failed, Loading } from "../ui/states.tsx";

interface Props<Data> {
  readonly query: UseQueryResult<Data>;
  /** Names long work, which can then be cancelled. */
  readonly what?: string;
  readonly children: (data: Data) => ReactNode;
}

/** Draws an answer, or the progress or the failure that stands in its place. */
export function Answered<Data>({ query, what, children }: Props<Data>): ReactNode {
  if (query.error) return <Failed error={query.error} retry={() => void query.refetch()} />;
  return query.data === undefined ? (
    <Loading what={what} onCancel={what ? cancelWork : undefined} />
  ) : (
    children(query.data)
  );
}
