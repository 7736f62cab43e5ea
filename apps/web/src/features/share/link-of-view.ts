import {
  type Address,
  formatAddress,
  formatPermalink,
  parseAddress,
  type Sender,
  withLinkSource,
} from "@rolegraph/links";
import { baselineDraft, changeDraftOf, contextIn, logDraft, policyDraft } from "../../data/drafts.ts";
import type { AnswerSource } from "../../data/source.ts";
import { inWorker } from "../../data/worker-client.ts";
import { pageUrl } from "../../routing/page.ts";

export interface ViewToShare {
  readonly view: Address;
  /** The data in its address, in words. */
  readonly carries: readonly string[];
}

/** The view with what it takes from this tab's editors, which another browser does not have. */
export async function viewToShare(
  address: Address,
  { description, unchanged, hasOwnMembers, contexts }: AnswerSource,
  choices: Pick<Sender, "isPointer" | "withMembers">,
): Promise<ViewToShare> {
  const name = contextIn(changeDraftOf(address.params.get("tab") ?? undefined).get().mode);
  const other = name === undefined ? "text" : (contexts.find((each) => each.name === name) ?? { name });
  const sender: Sender = {
    ...choices,
    hasOwnMembers,
    comparedWith: unchanged && other,
    policy: policyDraft.get().files,
    baseline: baselineDraft.get().files[0]?.text,
    log: logDraft
      .get()
      .files.map(({ text }) => text)
      .join("\n"),
  };
  const { hash, carries } = await inWorker((api, id) => api.shareView(id(description), formatAddress(address), sender));
  return { view: parseAddress(hash), carries };
}

/** With `data` or `stored` the link has its own objects. With neither it points at the view's source. */
export function urlOf(view: Address, own?: { data: string } | { stored: string }): string {
  return pageUrl() + formatPermalink(own ? withLinkSource(view, { source: "link", ...own }) : view);
}
