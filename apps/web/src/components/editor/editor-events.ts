/** What an editor takes from the whole window, wherever the pointer or the focus is. */

import { useState } from "react";
import { useWindowEvent } from "../../ui/use-window-event.ts";

/** Returns whether files are being dragged over the window. */
export function useFileDrop(onDrop: (transfer: DataTransfer) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") onDrop(event.dataTransfer);
  };
  useWindowEvent("dragover", onDrag);
  useWindowEvent("dragleave", onDrag);
  useWindowEvent("drop", onDrag);
  return dragging;
}

/** Undo and redo by key or from the browser's menu. Plain fields and dialogs keep their own. */
export function useUndoKeys(onTravel: (direction: "undo" | "redo") => void): void {
  const handle = (event: Event, direction: "undo" | "redo"): void => {
    if (
      event.target instanceof Element &&
      event.target.closest("input:not([type=file], [type=checkbox]), textarea, [role=dialog]")
    )
      return;
    event.preventDefault();
    onTravel(direction);
  };
  useWindowEvent("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : "";
    if (key === "z" || (key === "y" && event.ctrlKey)) handle(event, key === "y" || event.shiftKey ? "redo" : "undo");
  });
  useWindowEvent("beforeinput", (event) => {
    if (event.inputType.startsWith("history")) handle(event, event.inputType === "historyUndo" ? "undo" : "redo");
  });
}
