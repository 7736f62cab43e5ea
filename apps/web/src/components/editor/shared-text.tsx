import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { ButtonLink } from "../../ui/link.tsx";

interface Props {
  /** Such as "change". */
  readonly noun: string;
  readonly text: string | undefined;
  /** Leads to the user's own draft. */
  readonly own: Destination;
}

/** Text from a link, shown in the editor's place so that it never replaces the user's own. */
export function SharedText({ noun, text, own }: Props): ReactNode {
  return (
    <section className="pane file-editor" aria-label={`Shared ${noun}`}>
      <div className="toolbar">
        <span className="grow">The {noun} in this link</span>
        <ButtonLink to={own}>Edit my own {noun}</ButtonLink>
      </div>
      <div className="scroll pad">{text !== undefined && <Code text={text} label={`the ${noun}`} wrapped />}</div>
    </section>
  );
}
