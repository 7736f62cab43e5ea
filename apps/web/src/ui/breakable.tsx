import { Fragment, type ReactNode } from "react";

/** A name that wraps after its dots and colons, not in the middle of a word. */
export function Breakable({ text }: { text: string }): ReactNode {
  return text.split(/(?<=[.:])/).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));
}
