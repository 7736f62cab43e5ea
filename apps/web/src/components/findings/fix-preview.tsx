import { applyFix, type Fix } from "@rolegraph/manifests";
import type { ParamsOf } from "@rolegraph/questions";
import type { Source } from "@rolegraph/sources";
import { structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { FIX_LABEL, manifestsDraft, MAX_EDITED_CHARS } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useStore } from "../../routing/store.ts";
import { Code } from "../../ui/code.tsx";
import { FixEffect } from "./fix-effect.tsx";

function diffOf(before: string, after: string): string {
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 2 });
  return hunks.map(({ lines }) => lines.filter((line) => !line.startsWith("\\")).join("\n")).join("\n…\n");
}

/** The fix as a diff of the user's text or, where that is not in the editor, of the object written afresh. */
export function FixPreview({ fix }: { fix: Fix }): ReactNode {
  const { origin, description } = useSource();
  const pasted =
    description.kind === "members" || description.kind === "shared-members" ? description.base : description;
  const { files } = useStore(manifestsDraft);
  const file =
    origin.kind === "manifests"
      ? files.find(({ name, text }) => name === fix.source?.file && text.length <= MAX_EDITED_CHARS)
      : undefined;
  const written = useAnswer("object", file ? undefined : (fix.object as ParamsOf<"object">));
  const before = file?.text ?? written.data?.yaml;
  const preview = useMemo(() => {
    const after = before && applyFix(before, file ? fix : { ...fix, source: undefined });
    return before && after ? { after, diff: diffOf(before, after) } : undefined;
  }, [before, file, fix]);
  const fixed = useMemo((): Source | undefined => {
    if (!preview) return undefined;
    const text = preview.after;
    const source: Source =
      file && pasted.kind === "manifests"
        ? { ...pasted, input: { files: files.map((each) => (each === file ? { ...each, text } : each)) } }
        : { kind: "manifests", base: description, input: { files: [{ name: "fix.yaml", text }] } };
    return { kind: "comparison", base: description, other: { source } };
  }, [preview, file, files, description, pasted]);

  // A fix names its places by position, so it holds only for the text that was analysed.
  if (file && !(pasted.kind === "manifests" && "files" in pasted.input && pasted.input.files === files)) return null;
  if (!preview)
    return written.isFetching ? null : (
      <p className="muted small">This text cannot be edited safely from here. Make the change by hand.</p>
    );
  const apply = (): void =>
    manifestsDraft.setFiles(
      files.map((each) => (each === file ? { ...each, text: preview.after } : each)),
      `${FIX_LABEL}"${fix.title}"`,
    );
  return (
    <>
      <Code
        text={preview.diff}
        label="the fix as a diff"
        wrapped
        markOf={(line) => (line[0] === "+" ? "added" : line[0] === "-" ? "removed" : undefined)}
      />
      {fixed && <FixEffect fixed={fixed} />}
      {file && (
        <div>
          <button className="button primary" onClick={apply}>
            Apply fix
          </button>
        </div>
      )}
    </>
  );
}
