import { formatMebibytes, type ManifestFile } from "@rolegraph/manifests";
import { joinNames, type Severity, type SourceLocation } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { Download, FileText, FileUp, FolderDown, FolderUp, ListX, Redo2, Trash2, Undo2 } from "lucide-react";
import { type ClipboardEvent, type MouseEvent, type ReactNode, useMemo } from "react";
import type { Draft } from "../../data/draft.ts";
import { MAX_EDITED_CHARS } from "../../data/drafts.ts";
import { type FileDraft, sizeOf } from "../../data/file-draft.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { useStore } from "../../routing/store.ts";
import { IconButton } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Empty, ErrorNotice, Notice } from "../../ui/states.tsx";
import { addFiles, openFile, replaceFiles } from "./add-files.ts";
import { CodeEditor } from "./code-editor.tsx";
import { checkRoom, chosenFiles, type NamedFile, readTexts } from "./dropped-files.ts";
import { useUndoKeys } from "./editor-events.ts";
import { saveFile, saveFiles } from "./save-files.ts";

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
  /** What the file is called that typing into an empty editor makes. */
  readonly firstName?: string;
  readonly marked?: readonly Marked[];
  /** Settings that go below the text. */
  readonly children?: ReactNode;
}

const STORAGE_WARNINGS = {
  all: undefined,
  text: "The browser has no room for the undo history. After a reload, earlier edits cannot be undone.",
  nothing: "The browser has no room to keep this text over a reload. Save the text before you leave.",
};

/** An editor for a draft's files, which also takes files and folders by button. */
export function FileEditor<Value extends FileDraft>({
  draft,
  label,
  hint,
  prose,
  firstName = PASTED,
  marked,
  children,
}: Props<Value>): ReactNode {
  const { files } = useStore(draft);
  const { file: name, line } = useParams();
  const open = files.find((file) => file.name === name) ?? files[0] ?? { name: firstName, text: "" };

  const marks = useMemo(
    () =>
      (marked ?? []).flatMap(({ source, severity, message }) =>
        source?.file === open.name ? { line: source.line, severity, message } : [],
      ),
    [marked, open.name],
  );

  const adding = useMutation({ mutationFn: (work: () => Promise<void>) => work() });
  const saving = useMutation({ mutationFn: saveFiles });
  const add = (found: NamedFile[]): void =>
    adding.mutate(async () => replaceFiles(draft, await readTexts(found, sizeOf(files))));
  const travel = (direction: "undo" | "redo"): void => openFile(draft[direction]());
  useUndoKeys(travel);
  // The second click of a double click would fall on the next file.
  const remove =
    (gone: readonly ManifestFile[]) =>
    ({ detail }: MouseEvent): void => {
      if (detail < 2)
        draft.setFiles(
          files.filter((file) => !gone.includes(file)),
          `removal of ${joinNames(gone, 2)}`,
        );
    };
  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData.getData("text/plain");
    if (text.length <= MAX_EDITED_CHARS) return;
    event.preventDefault();
    event.stopPropagation();
    adding.mutate(() => {
      checkRoom(sizeOf(files) + text.length);
      addFiles(draft, [{ name: PASTED, text }]);
      return Promise.resolve();
    });
  };

  return (
    <section
      className="pane file-editor"
      aria-label={`${label} editor`}

      onPasteCapture={onPaste}
    >
      <div className="toolbar">
        {files.length > 1 ? (
          <select
            className="input grow"
            aria-label={`Open file, one of ${files.length}`}
            value={open.name}
            onChange={({ target }) => openFile(target.value)}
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
        <IconButton
          icon={Download}
          label={`Save ${open.name}`}
          disabled={files.length === 0}
          onClick={() => saveFile(open)}
        />
        {files.length > 1 && (
          <IconButton icon={FolderDown} label="Save all files" onClick={() => saving.mutate(files)} />
        )}
        <IconButton
          icon={Undo2}
          label={draft.undoLabel ? `Undo the ${draft.undoLabel}` : "Undo"}
          disabled={!draft.undoLabel}
          onClick={() => travel("undo")}
        />
        <IconButton
          icon={Redo2}
          label={draft.redoLabel ? `Redo the ${draft.redoLabel}` : "Redo"}
          disabled={!draft.redoLabel}
          onClick={() => travel("redo")}
        />
        <IconButton
          icon={Trash2}
          label={`Remove ${open.name}`}
          disabled={files.length === 0}
          onClick={remove([open])}
        />
        {files.length > 1 && <IconButton icon={ListX} label="Remove all files" onClick={remove(files)} />}
      </div>
      <ErrorNotice error={adding.error ?? saving.error} />
      {draft.wasLost && (
        <Notice tone="warning">The text that this tab held before the reload could not be kept.</Notice>
      )}
      {STORAGE_WARNINGS[draft.kept] && <Notice tone="warning">{STORAGE_WARNINGS[draft.kept]}</Notice>}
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
          // The same link must lead there again.
          onLineShown={() => navigate({ params: { line: undefined } }, "replace")}
          onChange={(text) => draft.type(open.name, text)}
        />
      )}
      <div className="toolbar settings">
        {children}
        <span className="muted small">Kept in this tab only, until the tab is closed.</span>
      </div>
    </section>
  );
}
