/** What an editor takes from the whole window, wherever the pointer or the focus is. */

import { useEffect, useEffectEvent, useState } from "react";

/** Returns whether files are being dragged over the window. */
export function useFileDrop(onDrop: (transfer: DataTransfer) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const dropped = useEffectEvent(onDrop);
  useEffect(() => {
    const listeners = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") dropped(event.dataTransfer);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, onDrag, { signal: listeners.signal });
    return () => listeners.abort();
  }, []);
  return dragging;
}

/** Undo and redo by key or from the browser's menu. Plain fields and dialogs keep their own. */
export function useUndoKeys(onTravel: (direction: "undo" | "redo") => void): void {
  const travel = useEffectEvent(onTravel);
  useEffect(() => {
    const listeners = new AbortController();
    const handle = (event: Event, direction: "undo" | "redo"): void => {
      if (
        event.target instanceof Element &&
        event.target.closest("input:not([type=file], [type=checkbox]), textarea, [role=dialog]")
      )
        return;
      event.preventDefault();
      travel(direction);
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      const key = (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : "";
      if (key === "z" || (key === "y" && event.ctrlKey)) handle(event, key === "y" || event.shiftKey ? "redo" : "undo");
    };
    const onInput = (event: InputEvent): void => {
      if (event.inputType.startsWith("history")) handle(event, event.inputType === "historyUndo" ? "undo" : "redo");
    };
    window.addEventListener("keydown", onKeyDown, { signal: listeners.signal });
    window.addEventListener("beforeinput", onInput, { signal: listeners.signal });
    return () => listeners.abort();
  }, []);
}
