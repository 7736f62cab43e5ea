import { type Address, formatPermalink, MEMBERS_WITHHELD, paramsOf } from "@rolegraph/links";
import { baselineDraft, logDraft, policyDraft } from "../../data/drafts.ts";
import { isBlank } from "../../data/file-draft.ts";
import type { AnswerSource } from "../../data/source.ts";
import { inWorker } from "../../data/worker-client.ts";
import { type ParamChanges, resolve } from "../../routing/address.ts";

/** The view with the change, the denials and the checks from this tab's editors, which another browser does not have. */
export async function viewToShare(
  address: Address,
  { description, unchanged, hasOwnMembers }: AnswerSource,
  withMembers: boolean,
): Promise<Address> {
  // The recipient gets the objects and not the text, so the editor's graph opens on the Roles screen.
  const screen = address.screen === "manifests" ? "roles" : address.screen;
  const log =
    screen === "explain" && !address.params.has("denials")
      ? logDraft
          .get()
          .files.map(({ text }) => text)
          .join("\n")
      : "";
  // The editor draws another role when the one in the address has been renamed.
  const { role, namespace } = paramsOf(address);
  const isDrawnByItself = address.screen === "manifests" || (screen === "roles" && role === undefined);
  const focus = isDrawnByItself
    ? await inWorker((api, id) => api.sharedRoleOf(id(description), role, namespace))
    : undefined;
  const policy = policyDraft.get();
  const hasOwnChecks =
    (screen === "checks" || (screen === "changes" && unchanged !== undefined)) &&
    !address.params.has("policy") &&
    !isBlank(policy);
  const baseline =
    (screen === "risks" || screen === "overview" || screen === "namespaces") && !address.params.has("baseline")
      ? baselineDraft.get().files[0]
      : undefined;
  const params: ParamChanges = {
    members: !hasOwnMembers
      ? undefined
      : withMembers
        ? await inWorker((api, id) => api.encodeMemberLists(id(unchanged ?? description)))
        : MEMBERS_WITHHELD,
    ...(baseline && { baseline: await inWorker((api) => api.bareBaseline(baseline.text)) }),
    ...(hasOwnChecks && {
      policy: await inWorker((api) => api.bareChecks(policy.files.filter(({ text }) => /\S/.test(text)))),
    }),
    file: undefined,
    line: undefined,
    change: undefined,
    versus: undefined,
    ...(focus && { role: focus.name, namespace: focus.namespace }),
    ...(unchanged
      ? await inWorker((api, id) => api.changeParamsOf(id(description), withMembers))
      : { after: undefined }),
    versusAt: undefined,
    ...(log === "" ? {} : { denials: await inWorker((api) => api.bareDenials(log)) }),
  };
  return resolve({ ...address, screen }, { params });
}

/** With `data` or `stored` the link has its own objects. With neither it points at the view's source. */
export function urlOf(view: Address, own?: { data?: string; stored?: string }): string {
  const params: ParamChanges | undefined = own && {
    context: undefined,
    cluster: undefined,
    data: undefined,
    stored: undefined,
    members: undefined,
    at: undefined,
    source: "link",
    ...own,
  };
  return window.location.href.replace(/#.*/s, "") + formatPermalink(resolve(view, { params }));
}
