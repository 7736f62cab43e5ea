import { type Gap, noneRead } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { UnreadNote } from "./states.tsx";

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
