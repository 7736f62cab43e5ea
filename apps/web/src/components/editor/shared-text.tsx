import type { ReactNode } from "react";
import type { Draft } from "../../data/draft.ts";
import type { FileDraft } from "../../data/file-draft.ts";
import type { Destination } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { ButtonLink } from "../../ui/link.tsx";
import { AdoptButton } from "./adopt-button.tsx";

interface Props<Value extends FileDraft> {
  /** Such as "change". */
  readonly noun: string;
  readonly draft: Draft<Value>;
  /** What the link holds, as a value of the draft. */
  readonly shared: Partial<Value>;
  /** Leads to the user's own draft. */
  readonly own: Destination;
  readonly children?: ReactNode;
}

/** Text from a link, shown in the editor's place so that it never replaces the user's own. */
export function SharedText<Value extends FileDraft>({ noun, draft, shared, own, children }: Props<Value>): ReactNode {
  const text = shared.files?.[0]?.text;
  return (
    <section className="pane file-editor" aria-label={`Shared ${noun}`}>
      <div className="toolbar">
        <span className="grow">From the address</span>
        <AdoptButton draft={draft} make={() => shared} then={own}>
          Edit a copy
        </AdoptButton>
        <ButtonLink to={own}>Edit my own {noun}</ButtonLink>
      </div>
      <div className="scroll pad stack">
        {children}
        {text && <Code text={text} label={`the ${noun}`} wrapped />}
      </div>
    </section>
  );
}
