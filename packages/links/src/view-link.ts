/** A link to a view that is named in text, as the command makes it. */
import type { SnapshotFile } from "@rolegraph/manifests";
import { joinWords, UserError } from "@rolegraph/rbac";
import { type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Address, parseAddress } from "./address.ts";
import { encodeChange } from "./link-data.ts";
import { faultOfAddress } from "./permalink.ts";
import { SCREEN_NAMES } from "./routes.ts";
import { sliceFor } from "./view-slice.ts";

/** `text` is an address of the app, whole or from its screen on. */
export function parseView(text: string): Address {
  const address = parseAddress(text.replace(/^[^#]*#/, ""));
  if (address.screen !== "" && !SCREEN_NAMES.some((name) => name === address.screen))
    throw new UserError(
      `There is no screen "${address.screen}".`,
      `A view starts with ${joinWords(SCREEN_NAMES, Infinity, "or")}.`,
    );
  return address;
}

/** The view with any proposed change in its parameters, and the objects that it opens on. */
export function contentOfLink(
  about: StateOrComparison,
  asked: Address,
  isWhole: boolean,
  withMembers?: boolean,
): { view: Address; file: SnapshotFile } {
  const fault = faultOfAddress(asked);
  if (fault) throw new UserError(fault, "Copy the view from the app's address bar.");
  const { state, comparison } = unwrap(about);
  const view = { ...asked, params: new URLSearchParams(asked.params) };
  const change = comparison?.change;
  if (change) view.params.set("change", encodeChange(change, withMembers));
  if (change && view.screen !== "changes") view.params.set("after", "1");
  // Cutting the slice also fails early for a role that is not there.
  const slice = sliceFor(state, view, withMembers);
  return { view, file: (isWhole || change ? undefined : slice) ?? (comparison?.before ?? state).file };
}
