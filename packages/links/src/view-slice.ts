import type { SnapshotFile } from "@rolegraph/manifests";
import { sliceAnswering } from "@rolegraph/questions";
import type { State } from "@rolegraph/sources";
import type { Address } from "./address.ts";
import { mainQuestionOf } from "./routes.ts";

/** The objects that a view needs. Undefined for a view that draws on everything, such as Findings. */
export function sliceFor(state: State, view: Address): SnapshotFile | undefined {
  const call = mainQuestionOf(view);
  return call && sliceAnswering(state, call);
}
