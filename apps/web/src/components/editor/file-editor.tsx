import { formatMebibytes, type ManifestFile } from "@rolegraph/manifests";
import type { Severity, SourceLocation } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { FileText, FileUp, FolderUp, Trash2, Undo2 } from "lucide-react";
import { useMemo, useState, type ClipboardEvent, type DragEvent, type ReactNode } from "react";
import { isBlank, MAX_EDITED_CHARS, sizeOf, useDraft, type Draft, type FileDraft } from "../../data/draft.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { IconButton } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Empty, ErrorNotice, Notice } from "../../ui/states.tsx";
import { CodeEditor } from "./code-editor.tsx";
import { checkRoom, chosenFiles, droppedFiles, readTexts, type NamedFile } from "./dropped-files.ts";
import "./editor.css";

export const PASTED = "pasted.yaml";

export interface Marked {
  readonly source?: SourceLocation;
  readonly severity: Severity;
  readonly message: string;
}

interface Props<Value extends FileDraft> {
  readonly draft: Draft<Value>;
  readonly label: string;
  readonly hint: string;
  /** The text is a log, not YAML. */
  readonly prose?: boolean;
  readonly marked: readonly Marked[];
  /** Settings that go below the text. */
  readonly children?: ReactNode;
}

/** Adds files beside those that are there. One of the same name is never replaced: it may hold the user's edits. */
export function addFiles<Value extends FileDraft>(draft: Draft<Value>, added: readonly ManifestFile[]): void {
  const files = draft.get().files.filter(({ text }) => text.trim() !== "");
  const names = added.map(({ name, text }) => {
    if (files.some((file) => file.name === name && file.text === text)) return name;
    let free = name;
    for (let copy = 2; files.some((file) => file.name === free); copy++) free = name.replace(/(\.\w+)?$/, `-${copy}$1`);
    files.push({ name: free, text });
    return free;
  });
  draft.update({ files } as unknown as Partial<Value>);
  navigate({ params: { file: names[0], line: undefined } }, "replace");
}

/** An editor for a draft's files, which also takes files and folders by drop or by button. */
export function FileEditor<Value extends FileDraft>({
  draft,
  label,
  hint,
  prose,
  marked,
  children,
}: Props<Value>): ReactNode {
  const { files } = useDraft(draft);
  const { file: name, line } = useParams();
  const open = files.find((file) => file.name === name) ??
    files[0] ?? { name: prose ? "pasted.log" : PASTED, text: "" };
  const [dragging, setDragging] = useState(false);
  const [removed, setRemoved] = useState<readonly ManifestFile[]>();
  const marks = useMemo(
    () =>
      marked.flatMap(({ source, severity, message }) =>
        source?.file === open.name ? { line: source.line, severity, message } : [],
      ),
    [marked, open.name],
  );

  const setFiles = (next: readonly ManifestFile[]): void => draft.update({ files: next } as Partial<Value>);
  const adding = useMutation({
    mutationFn: async (read: () => Promise<readonly ManifestFile[]>) => addFiles(draft, await read()),
  });
  const add = (found: NamedFile[] | Promise<NamedFile[]>): void =>
    adding.mutate(async () => readTexts(await found, sizeOf(files)));
  const edit = (text: string): void => {
    const current = draft.get().files;
    setFiles(
      current.some((file) => file.name === open.name)
        ? current.map((file) => (file.name === open.name ? { ...file, text } : file))
        : [{ name: open.name, text }],
    );
  };
  const remove = (gone: readonly ManifestFile[]): void => {
    setRemoved(gone);
    setFiles(files.filter((file) => !gone.includes(file)));
  };
  const restore = (gone: readonly ManifestFile[]): void => {
    addFiles(draft, gone);
    setRemoved(undefined);
  };
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") add(droppedFiles(event.dataTransfer));
  };
  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData.getData("text/plain");
    if (text.length <= MAX_EDITED_CHARS) return;
    event.preventDefault();
    event.stopPropagation();
    adding.mutate(() => {
      checkRoom(sizeOf(files) + text.length);
      return Promise.resolve([{ name: PASTED, text }]);
    });
  };

  return (
    <section
      className={`pane file-editor ${dragging ? "dragging" : ""}`}
      aria-label={`${label} editor`}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
      onPasteCapture={onPaste}
    >
      <div className="toolbar">
        {files.length > 1 ? (
          <select
            className="input grow"
            aria-label={`Open file, one of ${files.length}`}
            value={open.name}
            onChange={({ target }) => navigate({ params: { file: target.value, line: undefined } }, "replace")}
          >
            {files.map((file) => (
              <option key={file.name}>{file.name}</option>
            ))}
          </select>
        ) : (
          <span className="grow clip">{open.name}</span>
        )}
        <FileButton icon={FileUp} label="Files" onChoose={(chosen) => add(chosenFiles(chosen))} />
        <FileButton icon={FolderUp} label="Folder" folder onChoose={(chosen) => add(chosenFiles(chosen))} />
        {removed && <IconButton icon={Undo2} label="Bring back what was removed" onClick={() => restore(removed)} />}
        {!isBlank({ files }) && (
          <IconButton icon={Trash2} label={`Remove ${open.name}`} onClick={() => remove([open])} />
        )}
        {files.length > 1 && (
          <button className="button quiet" onClick={() => remove(files)}>
            Clear all
          </button>
        )}
      </div>
      <ErrorNotice error={adding.error} />
      {!draft.kept && <Notice tone="warning">The browser has no room to keep this text over a reload.</Notice>}
      {open.text.length > MAX_EDITED_CHARS ? (
        <Empty icon={FileText} title={`${open.name} is ${formatMebibytes(open.text.length)}`}>
          The file is analysed in full, but is too large to edit here.
        </Empty>
      ) : (
        <CodeEditor
          key={open.name}
          label={label}
          hint={hint}
          prose={prose}
          text={open.text}
          marks={marks}
          line={line === undefined ? undefined : Number(line)}
          onChange={edit}
        />
      )}
      {children && <div className="toolbar settings">{children}</div>}
    </section>
  );
}
