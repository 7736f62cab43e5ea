/** The one handler of dropped files. It tells their kinds apart, gives each to where it belongs, and says what it did. */
import { paramsOf } from "@rolegraph/links";
import { decodeText } from "@rolegraph/manifests";
import { groupBy, joinNames } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { replaceFiles } from "../components/editor/add-files.ts";
import { droppedFiles, type NamedFile, readTexts } from "../components/editor/dropped-files.ts";
import { useFileDrop } from "../components/editor/editor-events.ts";
import { addMembers } from "../components/members/add-members.ts";
import type { Draft } from "../data/draft.ts";
import { baselineDraft, changeDraftOf, logDraft, manifestsDraft, membersDraft, policyDraft } from "../data/drafts.ts";
import { type FileDraft, sizeOf } from "../data/file-draft.ts";
import { type FileKind, HEAD_BYTES, kindOfFile } from "../data/file-kinds.ts";
import { useSource } from "../data/source.ts";
import { forgetUsage, readUsage } from "../data/usage.ts";
import { keepBaseline } from "../data/use-baseline.ts";
import { inWorker } from "../data/worker-client.ts";
import { currentAddress, navigate } from "../routing/address.ts";
import { toSource } from "../routing/destinations.ts";
import { TextButton } from "../ui/controls.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";

const NOUNS: Readonly<Record<FileKind, string>> = {
  manifests: "manifests",
  members: "who is in which group",
  "audit-log": "an audit log",
  baseline: "a baseline",
  policy: "checks",
  denials: "error messages",
};

const USUAL: Readonly<Record<string, FileKind>> = {
  checks: "policy",
  explain: "denials",
  review: "members",
  subjects: "members",
};

/** Gives what undoes it. */
async function take(kind: FileKind, found: readonly NamedFile[], place: string): Promise<() => unknown> {
  const address = currentAddress();
  const { screen } = address;
  const into = async <Value extends FileDraft>(draft: Draft<Value>, show: () => void): Promise<() => unknown> => {
    const files = await readTexts(found, sizeOf(draft.get().files));
    show();
    replaceFiles(draft, files);
    return () => draft.undo();
  };
  const showing = (own: "checks" | "explain") => (): void =>
    navigate(
      screen === own
        ? { params: { policy: undefined, denials: undefined } }
        : { screen: own, params: { policy: undefined } },
    );
  switch (kind) {
    case "audit-log":
      readUsage(found.map(({ file }) => file));
      if (!["changes", "review", "subjects", "me"].includes(screen)) navigate({ screen: "review" });
      return forgetUsage;
    case "members":
      await addMembers(found, place);
      return () => membersDraft.undo();
    case "baseline":
      for (const { name, text } of await readTexts(found.slice(0, 1), 0)) {
        await inWorker((api) => api.parseBaseline(text, name));
        keepBaseline(text, `opening of ${name}`, name);
      }
      return () => baselineDraft.undo();
    case "policy":
      return into(policyDraft, screen === "changes" || screen === "fleet" ? () => undefined : showing("checks"));
    case "denials":
      return into(logDraft, showing("explain"));
    case "manifests":
      if (screen === "changes") {
        const own = (): void => navigate({ params: { change: undefined, versus: undefined } }, "replace");
        return into(changeDraftOf(paramsOf(address).tab), own);
      }
      return into(
        manifestsDraft,
        () => screen !== "manifests" && navigate(toSource("manifests", { source: "manifests" })),
      );
  }
}

export function Dropped(): ReactNode {
  const { place } = useSource();
  const { mutate, data, error, reset } = useMutation({
    async mutationFn(dropped: Promise<NamedFile[]>) {
      const [files, usual] = [await dropped, USUAL[currentAddress().screen] ?? "manifests"];
      const kinds = await Promise.all(
        // All that lies in a folder is a repository's manifests.
        files.map(async ({ name, file }) =>
          name.includes("/")
            ? "manifests"
            : kindOfFile(name, decodeText(new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer())), usual),
        ),
      );
      const kindOf = new Map(files.map((file, at) => [file, kinds[at]]));
      const byKind = files.length > 0 ? groupBy(files, (file) => kindOf.get(file) ?? usual) : new Map([[usual, []]]);
      const [told, undos]: [string[], (() => unknown)[]] = [[], []];
      for (const [kind, own] of byKind) {
        undos.push(await take(kind, own, place));
        told.push(`Took ${joinNames(own, 2)} as ${NOUNS[kind]}.`);
      }
      return { told: told.join(" "), undos };
    },
  });
  const isDragging = useFileDrop((transfer) => mutate(droppedFiles(transfer)));
  const undo = (): void => {
    for (const each of data?.undos ?? []) each();
    reset();
  };
  return (
    <>
      {isDragging && <div className="drop-hint">Drop manifests, a member list, an audit log, checks or a baseline</div>}
      <ErrorNotice error={error} />
      {data && (
        <Notice icon={FileUp}>
          <span role="status">{data.told}</span> <TextButton onClick={undo}>Undo</TextButton>{" "}
          <TextButton onClick={reset}>Dismiss</TextButton>
        </Notice>
      )}
    </>
  );
}
