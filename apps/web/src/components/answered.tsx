import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { cancelWork } from "../data/cancel.ts";
import { auditProgress } from "../data/progress.ts";
import { useStore } from "../routing/store.ts";
import { Failed, Loading } from "../ui/states.tsx";

function LongWork({ what }: { what: string }): ReactNode {
  const progress = useStore(auditProgress);
  return (
    <Loading
      what={progress?.stage ?? what}
      fraction={progress && progress.done / progress.total}
      onCancel={cancelWork}
    />
  );
}

interface Props<Data> {
  readonly query: UseQueryResult<Data>;
  /** Names long work, which can then be cancelled. */
  readonly what?: string;
  readonly children: (data: Data) => ReactNode;
}

/** Draws an answer, or the progress or the failure that stands in its place. */
export function Answered<Data>({ query, what, children }: Props<Data>): ReactNode {
  if (query.error) return <Failed error={query.error} retry={() => void query.refetch()} />;
  if (query.data !== undefined) return children(query.data);
  return what === undefined ? <Loading /> : <LongWork what={what} />;
}
