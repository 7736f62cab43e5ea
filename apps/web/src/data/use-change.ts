import { METHODS } from "@rolegraph/rbac";
import type { ContextStatus } from "@rolegraph/sources";
import { useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { changeDraft, contextIn, typingPause } from "./drafts.ts";
import { isBlank, sizeOf } from "./file-draft.ts";
import { contextUrl } from "./http.ts";
import type { SourceRecipe } from "./recipe.ts";
import { useContextStatus } from "./status.ts";
import { useSettled } from "./use-settled.ts";

/**
 * The recipe for the Comparison with the proposed change: the link's, else the one in this tab. Undefined without one, and
 * unless `wanted`. `other` is the status of the context that is compared with, and `shown` the context whose past may be.
 */
export function useChangeOver(
  recipe: SourceRecipe,
  namespace: string,
  wanted: boolean,
  shown: string | undefined,
): { changed?: SourceRecipe; other?: ContextStatus } {
  const typed = useStore(changeDraft);
  const draft = useSettled(typed, typingPause(sizeOf(typed.files)));
  const [change, versus, at] = [useParam("change"), useParam("versus"), useParam("versusAt")];
  const context = wanted && (change ?? versus ?? at) === undefined ? contextIn(draft.mode) : undefined;
  const other = useContextStatus(context);
  const revision = other?.revision ?? "";
  const changed = useMemo((): SourceRecipe | undefined => {
    const base = { recipe };
    if (change !== undefined) return { kind: "shared-change", base, data: change };
    if (versus !== undefined) return { kind: "versus", base, other: { kind: "link", data: versus } };
    if (at !== undefined && shown !== undefined)
      return {
        kind: "versus",
        base,
        other: { kind: "fetched", url: contextUrl(shown, "snapshot", { at }), revision: "" },
      };
    if (context !== undefined)
      return { kind: "versus", base, other: { kind: "fetched", url: contextUrl(context, "snapshot"), revision } };
    const { files, mode, deletions, removeExtraPermissions, removeExtraSubjects } = draft;
    const [method, defaultNamespace] = [METHODS.find((each) => each === mode), draft.defaultNamespace || namespace];
    if (isBlank(draft) && (!method || deletions.length === 0)) return undefined;
    if (!method) return { kind: "versus", base, other: { kind: "manifests", files, defaultNamespace } };
    const applyOptions = { method, removeExtraPermissions, removeExtraSubjects };
    return { kind: "change", base, files, defaultNamespace, deletions, applyOptions };
  }, [recipe, change, versus, at, shown, context, revision, draft, namespace]);
  return wanted ? { changed, other } : {};
}
