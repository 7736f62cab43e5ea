import { count } from "@rolegraph/rbac";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { formatAddress, resolve, useAddress, type Address } from "../../app/address.ts";
import { toSource } from "../../app/targets.ts";
import { useCluster, useSource } from "../../data/source.ts";
import { idOf, inWorker } from "../../data/worker-client.ts";
import { CopyButton } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { download } from "../../ui/download.ts";
import { Answered, Notice } from "../../ui/states.tsx";

function urlOf(address: Address): string {
  return window.location.href.replace(/#.*/s, "") + formatAddress(address);
}

function LinkField({ url }: { url: string }): ReactNode {
  return (
    <div className="row">
      <input className="input grow" aria-label="Link" readOnly value={url} onFocus={({ target }) => target.select()} />
      <CopyButton text={url} label="Copy link" className="button primary" />
    </div>
  );
}

function DataLink(): ReactNode {
  const address = useAddress();
  const { recipe } = useSource();
  const data = useQuery({ queryKey: ["link", idOf(recipe)], queryFn: () => inWorker(recipe, "linkData") });
  return (
    <Answered query={data} what="Making the link">
      {(packed) => {
        // The recipient gets the objects and not the text, so the editor's graph opens on the Roles screen.
        const view = address.screen === "manifests" ? { ...address, screen: "roles" } : address;
        const url = urlOf(
          resolve(view, {
            params: toSource("", { source: "link", data: packed, file: undefined, line: undefined }).params,
          }),
        );
        return (
          <>
            <LinkField url={url} />
            <p className="muted">
              The link itself holds this view and the roles, bindings and names that were read, in{" "}
              {count(url.length, "character")}. It holds no Secret and none of the pasted text. Nothing is uploaded, and
              anyone who has the link can read it.
            </p>
          </>
        );
      }}
    </Answered>
  );
}

export function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  const address = useAddress();
  const { origin, recipe } = useSource();
  const cluster = useCluster();
  const carriesData =
    origin.kind === "manifests" ||
    origin.kind === "link" ||
    (origin.kind === "server" && origin.context.kind === "files");
  const save = useMutation({
    mutationFn: async () => download(`${cluster ?? "rolegraph"}-snapshot.json`, await inWorker(recipe, "snapshotText")),
  });
  return (
    <Dialog title="Share this view" onClose={onClose}>
      {carriesData ? (
        <DataLink />
      ) : (
        <>
          <LinkField url={urlOf(address)} />
          <p className="muted">
            {cluster === undefined
              ? "The link holds this view of the demo cluster. Anyone can open it."
              : "The link holds this view and a fingerprint of the cluster, and no data. It opens for those whose own kubeconfig has this cluster."}
          </p>
        </>
      )}
      <div className="row">
        <button className="button" disabled={save.isPending} onClick={() => save.mutate()}>
          <Download size={14} aria-hidden /> Download snapshot
        </button>
        <span className="muted small">
          One file that the editor and <code>rolegraph -f</code> open again.
        </span>
      </div>
      {save.error && <Notice tone="error">{save.error.message}</Notice>}
    </Dialog>
  );
}
