import {
  formatAddress,
  isLocalLink,
  mainQuestionOf,
  showsChange,
  SHORT_LINK_CHARS,
  standalonePage,
} from "@rolegraph/links";
import { count } from "@rolegraph/rbac";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, FileCode2, Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { apiUrl, useServer } from "../../data/http.ts";
import { request } from "../../data/request.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer, useIsSlice } from "../../data/use-answer.ts";
import { idOf, inWorker } from "../../data/worker-client.ts";
import { useAddress } from "../../routing/address.ts";
import { EMBEDDED } from "../../routing/page.ts";
import { Button, Checkbox, CopyButton } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { download } from "../../ui/download.ts";
import { ErrorNotice, Notice } from "../../ui/states.tsx";
import { urlOf, type ViewToShare, viewToShare } from "./link-of-view.ts";
import "./share.css";

/** Chromium opens no longer address. */
const MAX_LINK_CHARS = 2_000_000;

type Kind = "pointer" | "slice" | "whole";

const OPEN_TO_ALL =
  "Anyone who has the link can read it, with no cluster. It holds no Secret and no pasted manifest's text.";
const KINDS: Readonly<Record<Kind, [string, string]>> = {
  pointer: [
    "A pointer to the live view",
    "The link holds this view and the fingerprint of each cluster in it, and nothing that was read there. It opens for those whose own Rolegraph has them.",
  ],
  slice: [
    "A frozen slice",
    `The link holds only the roles, bindings and names that this view needs, as they are now. Other views, findings and risks are refused. ${OPEN_TO_ALL}`,
  ],
  whole: [
    "Everything, frozen",
    `The link holds all roles, bindings and names that were read, so that every screen gives the same answers. ${OPEN_TO_ALL}`,
  ],
};

function LinkField({ url, carries }: { url: string; carries: readonly string[] }): ReactNode {
  const isHosted = useServer().data?.viewer !== undefined;
  if (url.length > MAX_LINK_CHARS)
    return <Notice tone="warning">That is too much for a link. Share it as an HTML file.</Notice>;
  return (
    <div className="stack tight">
      <div className="row">
        <input
          className="input grow"
          aria-label="Link"
          readOnly
          value={url}
          onFocus={({ target }) => target.select()}
        />
        <CopyButton text={url} label="Copy link" className="button primary" />
      </div>
      <p className="muted small">
        {count(url.length, "character")}.
        {url.length > SHORT_LINK_CHARS && " Chat programs may cut a link this long; a file is safer."}
        {isLocalLink(url) &&
          !isHosted &&
          " It starts with this machine's address: others run Rolegraph themselves to open it, or paste it into theirs."}
      </p>
      {carries.length > 0 && (
        <p className="muted small">The link also holds {carries.join("; ")}. Whoever has it can read that.</p>
      )}
    </div>
  );
}

function Choices(): ReactNode {
  const [address, source] = [useAddress(), useSource()];
  const { origin, description, unchanged, hasOwnMembers } = source;
  const members = useAnswer("summary", {}).data?.members;
  const sourceKind = origin.kind === "server" ? origin.context.kind : origin.kind;
  // A state from another link may be anybody's whole cluster.
  const hasSharedState = showsChange(address) && address.params.has("versus");
  const canPoint = (sourceKind === "cluster" || sourceKind === "demo") && !hasSharedState;
  const [picked, setPicked] = useState<Kind | undefined>(canPoint ? "pointer" : undefined);
  const [withMembers, setWithMembers] = useState(false);
  const isPointer = picked === "pointer";
  // A live cluster keeps changing, and the dialog must not start over each time.
  const queryKey = [source.status ? source.key : idOf(description), withMembers];
  const pointer = useQuery({
    queryKey: ["pointer", ...queryKey],
    gcTime: 0,
    enabled: isPointer,
    queryFn: () => viewToShare(address, source, { isPointer: true, withMembers }),
  });
  const freeze = async (): Promise<ViewToShare & { whole: string; slice?: string }> => {
    const shared = await viewToShare(address, source, { isPointer: false, withMembers });
    const hash = unchanged ? "" : formatAddress(shared.view);
    return {
      ...shared,
      ...(await inWorker((api, id) => api.linkDataOf(id(unchanged ?? description), hash, withMembers))),
    };
  };
  const frozen = useQuery({ queryKey: ["frozen", ...queryKey], gcTime: 0, enabled: !isPointer, queryFn: freeze });
  const isSlice = useIsSlice();
  const hasSlice = frozen.data
    ? frozen.data.slice !== undefined
    : mainQuestionOf(address) !== undefined || ["roles", "manifests"].includes(address.screen);
  const sliceable = isSlice || (!unchanged && hasSlice);
  const isLong = frozen.data && urlOf(frozen.data.view, { data: frozen.data.whole }).length > SHORT_LINK_CHARS;
  const usual = isSlice || (sliceable && isLong) ? "slice" : "whole";
  const kind = picked === "slice" && !sliceable ? "whole" : (picked ?? usual);
  const dataOf = ({ slice, whole }: { slice?: string; whole: string }): string =>
    (kind === "slice" ? slice : undefined) ?? whole;

  const shorten = useMutation({
    async mutationFn() {
      const body = dataOf(frozen.data ?? (await freeze()));
      return (await (await request(apiUrl("links"), { method: "POST", body })).json()) as { id: string };
    },
  });
  const savePage = useMutation({
    async mutationFn() {
      const shared = frozen.data ?? (await freeze());
      const template = EMBEDDED?.html ?? (await (await request("standalone.html")).text());
      download("rolegraph.html", standalonePage(template, shared.view, dataOf(shared)));
    },
  });
  const saveSnapshot = useMutation({
    mutationFn: async () =>
      download(
        "rolegraph-snapshot.json",
        await inWorker((api, id) => api.snapshotTextOf(id(description), withMembers)),
      ),
  });
  const error = shorten.error ?? savePage.error ?? saveSnapshot.error;
  const holds = kind === "slice" ? "the slice" : "everything";
  const { shortLinks, viewer } = useServer().data ?? {};
  const offersShort = shortLinks !== undefined && kind !== "pointer";

  return (
    <>
      <div className="stack tight" role="radiogroup" aria-label="What the link holds">
        {([canPoint && "pointer", sliceable && "slice", !isSlice && "whole"] as const).map(
          (each) =>
            each && (
              <label key={each} className="choice">
                <input
                  type="radio"
                  name="kind"
                  checked={each === kind}
                  onChange={() => {
                    setPicked(each);
                    shorten.reset();
                  }}
                />
                <span>
                  <b>{KINDS[each][0]}</b>
                  <small>
                    {each === "pointer" && sourceKind === "demo"
                      ? "The link holds this view of the demo cluster, which every Rolegraph has."
                      : each === "pointer" && viewer
                        ? "The link holds this view, and nothing that was read from a cluster. Whoever signs in here sees it with their own rights."
                        : KINDS[each][1]}
                  </small>
                </span>
              </label>
            ),
        )}
      </div>
      {members && (kind !== "pointer" || hasOwnMembers) && (
        <div>
          <Checkbox
            checked={withMembers}
            onChange={(on) => {
              setWithMembers(on);
              shorten.reset();
            }}
          >
            Include who is in which group
          </Checkbox>
          <p className="muted small">
            {withMembers
              ? "That is personal data, and whoever has the link can read it."
              : "That is personal data. Without it, answers about people say that they are partial."}
          </p>
        </div>
      )}
      {isPointer ? (
        <Answered query={pointer}>{({ view, carries }) => <LinkField url={urlOf(view)} carries={carries} />}</Answered>
      ) : (
        <Answered query={frozen} what="Making the link">
          {(shared) => (
            <LinkField
              url={urlOf(shared.view, shorten.data ? { stored: shorten.data.id } : { data: dataOf(shared) })}
              carries={shared.carries}
            />
          )}
        </Answered>
      )}
      <div className="other-ways">
        {offersShort && (
          <>
            <Button disabled={!shortLinks || shorten.isPending || shorten.isSuccess} onClick={() => shorten.mutate()}>
              <Link2 size={14} aria-hidden /> Short link
            </Button>
            {shortLinks ? (
              <span>
                Uploads {holds} to this server, for all who may {viewer ? "read every object in it" : "use it"}. Nothing
                else here uploads anything.
              </span>
            ) : (
              <span>
                Short links need a server that was started with <code>--data-dir</code>.
              </span>
            )}
          </>
        )}
        <Button disabled={savePage.isPending} onClick={() => savePage.mutate()}>
          <FileCode2 size={14} aria-hidden /> HTML file
        </Button>
        <span>The explorer and {holds} in one file, which opens from disk.</span>
        <Button disabled={saveSnapshot.isPending} onClick={() => saveSnapshot.mutate()}>
          <Download size={14} aria-hidden /> Snapshot
        </Button>
        <span>
          Everything, for the editor and <code>rolegraph -f</code>.
        </span>
      </div>
      <ErrorNotice error={error} />
    </>
  );
}

export function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Share this view" onClose={onClose}>
      <Choices />
    </Dialog>
  );
}
