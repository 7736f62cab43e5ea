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
import { addressToShare } from "./link-of-view.ts";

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

export function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  const address = useAddress();
  const source = useSource();
  const { origin, recipe, unchanged = recipe } = source;
  const carriesData =
    origin.kind === "manifests" ||
    origin.kind === "link" ||
    (origin.kind === "server" && origin.context.kind === "files");
  const link = useQuery({
    queryKey: ["link", idOf(recipe)],
    gcTime: 0,
    queryFn: async () =>
      urlOf(await addressToShare(address, source, carriesData ? await inWorker(unchanged, "linkData") : undefined)),
  });
  const save = useMutation({
    mutationFn: async () => download("rolegraph-snapshot.json", await inWorker(recipe, "snapshotText")),
  });
  return (
    <Dialog title="Share this view" onClose={onClose}>
      <Answered query={link}>{(url) => <LinkField url={url} />}</Answered>
      <button className="button" disabled={save.isPending} onClick={() => save.mutate()}>
        <Download size={14} aria-hidden /> Download snapshot
      </button>
      {save.error && <Notice tone="error">{save.error.message}</Notice>}
    </Dialog>
  );
}
