import type { ComponentProps, DragEventHandler } from "react";
/** Props for an element that takes dropped files. */
export function droppingFiles(onFiles: (files: File[]) => void): Pick<ComponentProps<"div">, "onDragOver" | "onDrop"> {
  const onDrag: DragEventHandler = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  };
  return { onDragOver: onDrag, onDrop: onDrag };
}
