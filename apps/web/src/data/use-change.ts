import { METHODS } from "@rolegraph/rbac";
import { useMemo } from "react";
import { useParams } from "../routing/address.ts";
import { changeDraft, isBlank, sizeOf, typingPause, useDraft } from "./draft.ts";
import { contextUrl } from "./http.ts";
import type { SourceRecipe } from "./recipe.ts";
import { useSettled } from "./use-settled.ts";

/** The recipe for the state after the proposed change: the link's, else the one in this tab. Undefined without one. */
export function useChangeOver(recipe: SourceRecipe, defaultNamespace: string): SourceRecipe | undefined {
  const typed = useDraft(changeDraft);
  const draft = useSettled(typed, typingPause(sizeOf(typed.files)));
  const { change, versus } = useParams();

  return useMemo((): SourceRecipe | undefined => {
    const base = { recipe };
    if (change !== undefined) return { kind: "shared-change", base, data: change };
    if (versus !== undefined) return { kind: "versus", base, other: { kind: "link", data: versus } };
    const { files, mode, deletions, removeExtraPermissions, removeExtraSubjects } = draft;
    const url = mode.startsWith("context:") && contextUrl(mode.slice("context:".length), "snapshot");
    if (url) return { kind: "versus", base, other: { kind: "fetched", url, revision: "" } };
    const method = METHODS.find((each) => each === mode);
    if (isBlank(draft) && (!method || deletions.length === 0)) return undefined;
    if (!method) return { kind: "versus", base, other: { kind: "manifests", files, defaultNamespace, defaults: true } };
    const applyOptions = { method, removeExtraPermissions, removeExtraSubjects };
    return { kind: "change", base, files, defaultNamespace, deletions, applyOptions };
  }, [recipe, change, versus, draft, defaultNamespace]);
}
