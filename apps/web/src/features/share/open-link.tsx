import { type ReactNode, useState } from "react";
import { Dialog } from "../../ui/dialog.tsx";
import { useWindowEvent } from "../../ui/use-window-event.ts";

/** The fragment of a Rolegraph link, whichever host it names. */
function fragmentOf(text: string): string | undefined {
  return /^(?:(?:https?|file):[^#\s]*)?(#\/[a-z-]*\?\S*\b(?:link|data|cluster|source|context)=\S+)$/.exec(
    text.trim(),
  )?.[1];
}

/** A link that is pasted anywhere in the app is opened. It replaces no text: the editors keep theirs. */
export function useOpeningOfPastedLinks(): void {
  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const hash =
      /^\s*(?:https?:|file:|#\/)/.test(text) && !document.querySelector("[data-takes-links]")
        ? fragmentOf(text)
        : undefined;
    if (hash === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    window.location.hash = hash;
  };
  useWindowEvent("paste", onPaste, true);
}

export function OpenLinkDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState("");
  const hash = fragmentOf(text);
  return (
    <Dialog title="Open a link" onClose={onClose}>
      <form
        className="stack"
        data-takes-links
        onSubmit={(event) => {
          event.preventDefault();
          onClose();
          window.location.hash = hash ?? "";
        }}
      >
        <p className="muted">A link from any other Rolegraph opens here. Its host is not contacted.</p>
        <div className="row">
          <input
            className="input grow"
            aria-label="Link to open"
            autoFocus
            spellCheck={false}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <button className="button primary" disabled={hash === undefined}>
            Open
          </button>
        </div>
        {text !== "" && hash === undefined && (
          <p role="alert">That is not a Rolegraph link. One has #/ and a screen's name in it.</p>
        )}
      </form>
    </Dialog>
  );
}
