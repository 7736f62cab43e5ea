import { useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { membersDraft } from "./drafts.ts";
import type { SourceRecipe } from "./recipe.ts";
import { useSettled } from "./use-settled.ts";

/** The recipe with the member lists of this tab or else of the link. They are laid over the source in the worker, and go to no server. */
export function useMembersOver(recipe: SourceRecipe, key: string): SourceRecipe {
  const draft = useSettled(useStore(membersDraft), 200);
  const data = useParam("members");
  return useMemo((): SourceRecipe => {
    const { files, source, userPrefix, groupPrefix } = draft;
    if (files.length > 0 && source === key)
      return { kind: "members", base: { recipe }, files, userPrefix, groupPrefix };
    return data === undefined ? recipe : { kind: "shared-members", base: { recipe }, data };
  }, [recipe, key, draft, data]);
}
