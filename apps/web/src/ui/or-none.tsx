import { type Gap, hidingGaps, noneRead } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { UnreadNote } from "./states.tsx";

interface Props {
  readonly noun: string /** What to say if there is certainly none. */;
  readonly none?: string;
  readonly unread: readonly Gap[];
  /** How many a baseline has taken out of the list. */
  readonly accepted?: number;
  /** The screen says once, above all its lists, what could not be read. */
  readonly brief?: boolean;
  readonly children: readonly ReactNode[];
}

/** A short list inside a card or a panel, or one line that says that it is empty. */
export function OrNone({ noun, none = "None.", unread, accepted, brief, children }: Props): ReactNode {
  if (brief && hidingGaps(unread).length > 0)
    return children.length > 0 ? children : <p className="pad muted">No {noun} among what could be read.</p>;
  if (children.length === 0)
    return (
      <p className="pad muted">
        {noneRead(accepted ? `None, but for ${accepted} that the baseline accepts.` : none, noun, unread)}
      </p>
    );
  return (
    <>
      {children}
      <UnreadNote unread={unread} />
    </>
  );
}
