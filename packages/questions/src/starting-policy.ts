import { startingPolicy } from "@rolegraph/audit";
import { type Gap, partialWarning } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import { ask } from "./ask.ts";

/** A policy file whose checks hold today, with what could not be read of who holds what. */
export function startingPolicyOf(state: State): { text: string; partial: boolean; unread: readonly Gap[] } {
  const { partial, unread } = ask(state, "who-can", { verb: "get", resource: "secrets", anywhere: true, limit: 0 });
  return { text: startingPolicy(state.policy, partialWarning({ partial, unread })), partial, unread };
}
