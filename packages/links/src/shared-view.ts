/** The one place that decides what the address of a shared view holds, beside its source. */
import { bareBaseline, bareChecks, bareDenials } from "@rolegraph/audit";
import type { ManifestFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { refOf, UserError } from "@rolegraph/rbac";
import { type ContextInfo, memberListsOf, type State, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Address, formatAddress, MEMBERS_WITHHELD, parseAddress, PAYLOADS } from "./address.ts";
import { decodeChange, decodeLinkData, encodeChange, encodeLinkData } from "./link-data.ts";
import { paramsOf, showsChange } from "./routes.ts";
import { changeParamsOf } from "./view-data.ts";

/** What the sender's view rests on that is not in its address. */
export interface Sender {
  /** The link points at its source, and holds nothing that was read from a context. */
  readonly isPointer: boolean;
  /** What the editor of changes compares the source with: the sender's own text, or a context. */
  readonly comparedWith?: "text" | Pick<ContextInfo, "name" | "fingerprint">;
  readonly policy?: readonly ManifestFile[];
  readonly baseline?: string;
  readonly log?: string;
  /** Member lists of the sender's own lie over the source. */
  readonly hasOwnMembers?: boolean;
  readonly withMembers?: boolean;
}

export interface SharedView {
  /** The address, which still names the sender's source. */
  readonly hash: string;
  /** All data in that address, in words that follow "the link holds". */
  readonly carries: readonly string[];
}

type Read = () => Promise<StateOrComparison>;
type Params = Readonly<Record<string, string | undefined>>;

const CARRIED = {
  change: "the objects of the proposed change",
  versus: "all roles, bindings and names of the side that is compared with",
  policy: "the checks, without the policy file's comments",
  baseline: "the baseline, without its reasons and owners",
  denials: "the denial messages, and nothing else of the log",
  members: "who is in which group",
};

const COMPARISON_PARAMS = ["versusAt", "versusContext", "versusCluster", "after"];
const BASELINE_SCREENS = ["", "overview", "risks", "namespaces"];

/** The second side, in the order in which the app prefers them. Empty if the view shows no change. */
async function secondSideOf(view: Address, sender: Sender, read: Read): Promise<Params> {
  if (!showsChange(view)) return {};
  const { change, versus, versusAt, versusContext, versusCluster } = paramsOf(view);
  const { isPointer, comparedWith, hasOwnMembers = false } = sender;
  // A context's own member lists are among its data.
  const withMembers = sender.withMembers === true && (hasOwnMembers || !isPointer);
  if (change !== undefined) return { change: encodeChange(decodeChange(change), withMembers) };
  if (versus !== undefined) {
    if (!isPointer) return { versus: encodeLinkData(decodeLinkData(versus), withMembers) };
    throw new UserError(
      "This view compares with a whole state from another link, which a pointer cannot hold.",
      "Share it frozen, or compare with a context or a moment.",
    );
  }
  const named =
    versusAt !== undefined
      ? { versusAt }
      : versusContext !== undefined
        ? { versusContext, versusCluster }
        : typeof comparedWith === "object"
          ? { versusContext: comparedWith.name, versusCluster: comparedWith.fingerprint }
          : undefined;
  if (named && isPointer) return named;
  if (!named && comparedWith === undefined) return {};
  const about = await read();
  if (unwrap(about).comparison) return changeParamsOf(about, withMembers);
  throw new UserError("This view compares with a context or a moment that was not read.", "Share it as a pointer.");
}

function textsOf(view: Address, { policy = [], baseline, log }: Sender, isComparison: boolean): Params {
  const [{ screen }, given] = [view, paramsOf(view)];
  const files = policy.filter(({ text }) => /\S/.test(text));
  const hasChecks =
    screen === "checks" || (screen === "fleet" && given.tab === undefined) || (screen === "changes" && isComparison);
  return {
    ...(hasChecks && { policy: given.policy ?? (files.length > 0 ? bareChecks(files) : undefined) }),
    ...(BASELINE_SCREENS.includes(screen) && { baseline: given.baseline ?? (baseline && bareBaseline(baseline)) }),
    ...(screen === "explain" && { denials: given.denials ?? (log ? bareDenials(log) : undefined) }),
  };
}

/** A link with its own objects has the member lists among them. */
async function membersOf(view: Address, sender: Sender, read: Read): Promise<string | undefined> {
  const given = paramsOf(view).members;
  if (!sender.isPointer || (!sender.hasOwnMembers && given === undefined)) return undefined;
  if (!sender.withMembers) return MEMBERS_WITHHELD;
  if (!sender.hasOwnMembers) return given;
  const { state, comparison } = unwrap(await read());
  return encodeLinkData({ snapshot: memberListsOf((comparison?.before ?? state).file.snapshot) }, true);
}

/** The named role if it is there, and else the one that a screen opens by itself. */
function roleDrawn(state: State, view: Address): Params {
  const { role: name = "", namespace } = paramsOf(view);
  const role = state.policy.role(name, namespace);
  const focus = role ? refOf(role) : ask(state, "summary", {}).focus;
  return focus ? { role: focus.name, namespace: focus.namespace } : {};
}

/**
 * The view at `hash` with what its recipient lacks, and without the data of other screens that an address gathers.
 * `read` gives what the view is about. A pointer to two contexts or moments never calls it.
 */
export async function shareView(hash: string, sender: Sender, read: Read): Promise<SharedView> {
  const view = parseAddress(hash);
  // The recipient gets the objects and not the text, so the editor's graph opens on the Roles screen.
  const screen = view.screen === "manifests" ? "roles" : view.screen;
  const isDrawnByItself = view.screen === "manifests" || (screen === "roles" && !view.params.has("role"));
  const second = await secondSideOf(view, sender, read);
  const isComparison = Object.keys(second).length > 0;
  const own: Params = {
    ...second,
    ...textsOf(view, sender, isComparison),
    ...(isDrawnByItself && roleDrawn(unwrap(await read()).state, view)),
    after: isComparison && view.params.has("after") ? "1" : undefined,
    members: await membersOf(view, sender, read),
  };
  const params = new URLSearchParams(view.params);
  for (const key of [...PAYLOADS, ...COMPARISON_PARAMS, "link", "denials", "file", "line"]) params.delete(key);
  if (!sender.isPointer) params.delete("at");
  for (const [key, value] of Object.entries(own)) {
    if (value === undefined) params.delete(key);
    else params.set(key, value);
  }
  const isCarried = (key: string): boolean => params.has(key) && params.get(key) !== MEMBERS_WITHHELD;
  return {
    hash: formatAddress({ screen, params }),
    carries: Object.entries(CARRIED).flatMap(([key, words]) => (isCarried(key) ? words : [])),
  };
}
