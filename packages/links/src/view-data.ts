/** What a link to a view carries in its parameters. */
import { EMPTY_SNAPSHOT, type ObjectRef, UserError } from "@rolegraph/rbac";
import { type State, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { parseAddress } from "./address.ts";
import { encodeChange, encodeLinkData } from "./link-data.ts";
import { sliceFor } from "./view-slice.ts";

/** The data for a link to everything and, where the view at `hash` has one, to its slice. */
export function linkDataOf(state: State, hash: string, withMembers: boolean): { whole: string; slice?: string } {
  const whole = encodeLinkData(state.file, withMembers);
  try {
    const slice = sliceFor(state, parseAddress(hash), withMembers);
    return { whole, slice: slice && encodeLinkData(slice, withMembers) };
  } catch (error) {
    // A view that has no answer, such as that of a renamed role, can still be shared with everything.
    if (error instanceof UserError) return { whole };
    throw error;
  }
}

/** The proposed change, or else the whole State after. */
export function changeParamsOf(
  about: StateOrComparison,
  withMembers = false,
): Partial<Record<"change" | "versus", string>> {
  const { state, comparison } = unwrap(about);
  return comparison?.change
    ? { change: encodeChange(comparison.change, withMembers) }
    : { versus: encodeLinkData(state.file, withMembers) };
}

/** The change that deletes an object or, with `index`, one rule of a role. */
export function encodeDeletion(object: ObjectRef): string {
  return encodeChange({ method: "apply", snapshot: EMPTY_SNAPSHOT, order: [], deletions: [object] });
}
