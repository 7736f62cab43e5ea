import { type Draft } from "./draft.ts";
import { METHODS } from "@rolegraph/rbac";
import type { ContextInfo, ContextStatus, Source } from "@rolegraph/sources";
import { useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { changeDraft, type ChangeDraft, contextIn, driftDraft, typingPause } from "./drafts.ts";
import { isBlank, sizeOf } from "./file-draft.ts";
import { contextUrl } from "./http.ts";
import { secondContextOf } from "./requested-source.ts";
import { useContextStatus } from "./status.ts";
import { useSettled } from "./use-settled.ts";

function useSettledDraft(draft: Draft<ChangeDraft>): ChangeDraft {
  const typed = useStore(draft);
  return useSettled(typed, typingPause(sizeOf(typed.files)));
}

/**
 * The Comparison with the proposed change: the link's, else the one in this tab. Undefined without one, and
 * unless `wanted`. `other` is the status of the context that is compared with, and `shown` the context whose past may be.
 */
export function useChangeOver(
  base: Source,
  namespace: string,
  wanted: boolean,
  shown: string | undefined,
  contexts: readonly ContextInfo[],
): { changed?: Source; other?: ContextStatus } {
  const [tried, declared] = [useSettledDraft(changeDraft), useSettledDraft(driftDraft)];
  const draft = useParam("tab") === "drift" ? declared : tried;
  const [change, versus, at] = [useParam("change"), useParam("versus"), useParam("versusAt")];
  const [versusContext, versusCluster] = [useParam("versusContext"), useParam("versusCluster")];
  const second = secondContextOf({ versusContext, versusCluster }, contexts, shown) ?? contextIn(draft.mode);
  const context = wanted && (change ?? versus ?? at) === undefined ? second : undefined;
  const other = useContextStatus(context);
  const revision = other?.revision ?? "";
  const changed = useMemo((): Source | undefined => {
    const comparedWith = (source: Source): Source => ({ kind: "comparison", base, other: { source } });
    if (change !== undefined) return { kind: "shared-change", base, data: change };
    if (versus !== undefined) return comparedWith({ kind: "link", data: versus });
    if (at !== undefined && shown !== undefined)
      return comparedWith({ kind: "server", url: contextUrl(shown, "snapshot", { at }) });
    if (context !== undefined) return comparedWith({ kind: "server", url: contextUrl(context, "snapshot"), revision });
    const { files, mode, deletions, removeExtraPermissions, removeExtraSubjects } = draft;
    const [method, defaultNamespace] = [METHODS.find((each) => each === mode), draft.defaultNamespace || namespace];
    if (isBlank(draft) && (!method || deletions.length === 0)) return undefined;
    const manifests = { input: { files }, defaultNamespace };
    if (!method) return { kind: "comparison", base, other: manifests };
    return { kind: "change", base, ...manifests, deletions, method, removeExtraPermissions, removeExtraSubjects };
  }, [base, change, versus, at, shown, context, revision, draft, namespace]);
  return wanted ? { changed, other } : {};
}
