import { formatCommand } from "@rolegraph/rbac";
import { scriptOf } from "@rolegraph/reports";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { FIX_LABEL, manifestsDraft } from "../../data/drafts.ts";
import { askSource } from "../../data/use-answer.ts";
import { useBaseline } from "../../data/use-baseline.ts";
import { inWorker } from "../../data/worker-client.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Code } from "../../ui/code.tsx";
import { Button } from "../../ui/controls.tsx";
import { download } from "../../ui/download.ts";
import { ErrorNotice, Warnings } from "../../ui/states.tsx";

/** The ticked edits as a patch or as commands or, where the files are on the server's disk, the command that edits them. */
export function TakeAway(): ReactNode {
  const [{ target, skip }, { baseline, source }] = [useParams(), useBaseline()];
  const { origin } = source;
  const kind = origin.kind === "server" ? origin.context.kind : origin.kind;
  const {
    mutate,
    data: byHand = [],
    error,
    isPending,
  } = useMutation({
    async mutationFn(isApplied: boolean): Promise<string[]> {
      const plan = await askSource(source, "fix", { target, baseline, skip, operations: true, limit: 0 });
      const texts = kind === "manifests" ? manifestsDraft.get().files : kind === "demo" ? undefined : [];
      const { files, patch, unmade } = await inWorker((api) => api.rewrite(plan.operations ?? [], texts));
      if (plan.commands.length > 0) download("rolegraph-fixes.sh", `${scriptOf(plan).join("\n")}\n`);
      if (isApplied && texts) {
        const edited = texts.map((file) => ({
          ...file,
          text: files.find(({ name }) => name === file.name)?.after ?? file.text,
        }));
        manifestsDraft.setFiles(edited, `${FIX_LABEL}"the plan"`);
        navigate({ params: { skip: [], fixed: undefined, open: undefined } }, "replace");
      } else if (patch !== "") download("rolegraph-fixes.patch", patch);
      return kind === "link" && plan.commands.length === 0
        ? ["A link holds no files. Ask its sender to run rolegraph fix."]
        : unmade;
    },
  });
  const flags = [
    ...(target === undefined ? [] : ["--target", target]),
    ...(skip.length > 0 ? ["--skip", skip.join()] : []),
  ];
  return (
    <footer className="stack tight">
      {kind === "files" ? (
        <>
          <p className="muted">Run this with the same source as the server:</p>
          <Code
            text={formatCommand("rolegraph", "fix", "-f", "PATH", ...flags, "--write")}
            label="the command"
            wrapped
          />
        </>
      ) : (
        <div className="row wrap">
          <button className="button primary" disabled={isPending} onClick={() => mutate(false)}>
            <Download size={14} aria-hidden /> {kind === "cluster" ? "Download the commands" : "Download the patch"}
          </button>
          {kind === "manifests" && (
            <Button disabled={isPending} onClick={() => mutate(true)}>
              Edit my manifests
            </Button>
          )}
        </div>
      )}
      <ErrorNotice error={error} />
      <Warnings texts={byHand} />
    </footer>
  );
}
