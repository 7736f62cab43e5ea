import { useReportedGaps } from "./unread.tsx";
import { type Gap } from "@rolegraph/rbac";
import type { ReactNode } from "react";

interface Props {
  readonly noun: string /** What to say if there is certainly none. */;
  readonly none?: string;
  readonly unread: readonly Gap[];
  /** How many a baseline has taken out of the list. */
  readonly accepted?: number;
  readonly children: readonly ReactNode[];
}

/** A short list inside a card or a panel, or one line that says that it is empty. */
export function OrNone({ noun, none = "None.", unread, accepted, children }: Props): ReactNode {
  const isPartial = useReportedGaps(unread);
  if (children.length > 0) return children;
  const claim = accepted ? `None, but for ${accepted} that the baseline accepts.` : none;
  return <p className="pad muted">{isPartial ? `No ${noun} among what could be read.` : claim}</p>;
}
