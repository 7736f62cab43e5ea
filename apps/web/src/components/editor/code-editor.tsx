import { defaultKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Severity } from "@rolegraph/rbac";
import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { spliceBetween } from "../../data/undo-steps.ts";
import { STYLE_NONCE } from "../../routing/page.ts";

export interface Mark {
  readonly line: number;
  readonly severity: Severity;
  readonly message: string;
}

interface Props {
  readonly label: string;
  readonly hint: string;
  readonly prose?: boolean;
  readonly text: string;
  readonly marks: readonly Mark[];
  /** A line to bring into view. */
  readonly line?: number;
  readonly onLineShown: () => void;
  readonly onChange: (text: string) => void;
}

const fromOutside = Annotation.define<boolean>();

// Dictation and text expanders insert several lines at once. Read back from the page, a long text then loses a line break where its drawn part begins.
const insertLines = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, editor) {
    if (inputType !== "insertText" || !data?.includes("\n")) return false;
    editor.dispatch(editor.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
    return true;
  },
});

// Tab is left to the browser, so that the keyboard can leave the editor. Undo belongs to the draft, which outlives the editor.
const BASICS: Extension = [
  EditorView.cspNonce.of(STYLE_NONCE),
  insertLines,
  lineNumbers(),
  lintGutter(),

  drawSelection(),
  highlightActiveLine(),
  keymap.of([...defaultKeymap, ...searchKeymap]),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: "var(--accent)" },
      { tag: tags.string, color: "var(--role)" },
      {
        tag: [tags.comment, tags.meta, tags.punctuation, tags.separator, tags.squareBracket, tags.brace],
        color: "var(--muted)",
      },
    ]),
  ),
];

export function CodeEditor({ label, hint, prose, text, marks, line, onChange, onLineShown }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const known = useRef("");
  const changed = useEffectEvent(onChange);
  const shown = useEffectEvent(onLineShown);

  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (!docChanged || transactions.some((each) => each.annotation(fromOutside))) return;
      changed((known.current = state.doc.toString()));
    });
    const attributes = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    // Dropped files are the page's business: the editor would insert their text undecoded.
    const leaveFiles = EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) });
    const editor = new EditorView({
      parent: host.current ?? undefined,
      doc: known.current,
      extensions: [
        BASICS,
        prose ? EditorView.lineWrapping : yaml(),
        placeholder(hint),
        attributes,
        leaveFiles,
        listener,
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, hint, prose]);

  useEffect(() => {
    if (!view.current || text === known.current) return;
    known.current = text;
    const changes = spliceBetween(view.current.state.doc.toString(), text.replace(/\r\n?/g, "\n"));
    // After an undo, the cursor shows what has changed.
    const cursor = view.current.hasFocus && {
      selection: { anchor: changes.from + changes.insert.length },
      scrollIntoView: true,
    };
    view.current.dispatch({ changes, annotations: fromOutside.of(true), ...cursor });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { doc } = editor.state;
    const diagnostics = marks.map(({ line: number, severity, message }): Diagnostic => {
      const { from, to, text: content } = doc.line(Math.max(1, Math.min(number, doc.lines)));
      const start = from + Math.max(0, content.search(/\S/));
      return { from: start, to, message, severity: severity === "note" ? "info" : severity };
    });
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [marks]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !line) return;
    const { from } = editor.state.doc.line(Math.max(1, Math.min(Math.floor(line), editor.state.doc.lines)));
    editor.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    editor.focus();
    shown();
  }, [line]);

  return <div ref={host} className="editor" />;
}
