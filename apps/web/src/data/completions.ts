import type { ParamsOf } from "@rolegraph/questions";
import { useAnswer } from "./use-answer.ts";

const SHOWN = 12;

function useCompletions(field: ParamsOf<"complete">["field"], q: string | undefined): readonly string[] {
  return useAnswer("complete", q === undefined ? undefined : { field, q, limit: SHOWN }).data?.items ?? [];
}

export const useVerbs = (typed: string | undefined): readonly string[] => useCompletions("verb", typed);
export const useResources = (typed: string | undefined): readonly string[] => useCompletions("resource", typed);
export const useNamespaces = (typed: string | undefined): readonly string[] => useCompletions("namespace", typed);
export const useNothing = (): readonly string[] => [];
export const useClusterRoles = (typed: string | undefined): readonly string[] => useCompletions("clusterRole", typed);
