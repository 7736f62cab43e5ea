import { count } from "@rolegraph/rbac";
import { useState, type ReactNode } from "react";

interface Props {
  /** How many are shown at first. */
  readonly first: number;
  /** The children are list items, so the button goes into one too. */
  readonly inList?: boolean;
  readonly children: readonly ReactNode[];
}

/** The first of its children, and a button that shows more of them. */
export function Folded({ first, inList, children }: Props): ReactNode {
  const [shown, setShown] = useState(first);
  const more = <More hidden={children.length - shown} onClick={() => setShown(shown * 10)} />;
  return (
    <>
      {children.slice(0, shown)}
      {inList && children.length > shown ? <li>{more}</li> : more}
    </>
  );
}

export function More({ hidden, onClick }: { hidden: number; onClick: () => void }): ReactNode {
  return (
    hidden > 0 && (
      <button className="link more" onClick={onClick}>
        and {count(hidden, "more", "more")}
      </button>
    )
  );
}
