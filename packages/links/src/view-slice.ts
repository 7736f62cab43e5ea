import type { SnapshotFile } from "@rolegraph/manifests";
import { sliceAnswering } from "@rolegraph/questions";
import { nextState, type State, withoutMemberLists } from "@rolegraph/sources";
import type { Address } from "./address.ts";
import { mainQuestionOf } from "./routes.ts";

/** The objects that a view needs. Undefined for a view that draws on everything, such as Findings.
 * Without members it is cut as if they were unknown: the bindings of a person's groups would give those away. */
export function sliceFor(state: State, view: Address, withMembers = false): SnapshotFile | undefined {
  // These panels draw on everything too.
  const call = ["findings", "risks"].includes(view.params.get("panel") ?? "") ? undefined : mainQuestionOf(view);
  const snapshot = withMembers ? state.file.snapshot : withoutMemberLists(state.file.snapshot);
  return (
    call &&
    sliceAnswering(snapshot === state.file.snapshot ? state : nextState(state, { ...state.file, snapshot }), call)
  );
}
