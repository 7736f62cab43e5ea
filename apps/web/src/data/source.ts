import type { ContextInfo, ContextStatus } from "@rolegraph/questions";
import { createContext, use, useMemo } from "react";
import { isBlank, manifestsDraft, sizeOf, useDraft } from "./draft.ts";
import { contextUrl } from "./http.ts";
import type { Recipe } from "./recipe.ts";
import { useContextStatus } from "./status.ts";
import { useSettled } from "./use-settled.ts";

/** What the address asks to see. */
export type Origin =
  | { readonly kind: "server"; readonly context: ContextInfo }
  | { readonly kind: "manifests" | "demo" }
  | { readonly kind: "link"; readonly data: string };

export interface Source {
  readonly origin: Origin;
  readonly contexts: readonly ContextInfo[];
  /** Stays the same while the data changes, so that the last answer can be shown until the next is ready. */
  readonly key: string;
  /** The context whose server answers questions. Without one the worker does, from `recipe`. */
  readonly answeredBy?: string;
  readonly recipe: Recipe;
  /** Of the cluster that is shown, or that lies under the manifests. */
  readonly status?: ContextStatus;
  /** The editor is the source, and holds nothing. */
  readonly blank: boolean;
}

export const SourceContext = createContext<Source | undefined>(undefined);

export function useSource(): Source {
  const source = use(SourceContext);
  if (!source) throw new Error("A screen was drawn without a source.");
  return source;
}

/** The live cluster that is shown as it is, if that is the source. */
export function useCluster(): string | undefined {
  const { origin, answeredBy } = useSource();
  return origin.kind === "server" && origin.context.kind === "cluster" ? answeredBy : undefined;
}

const DEMO: Recipe = { kind: "demo" };

/** Longer texts take longer to read, so they wait for a longer pause in typing. */
export function typingPause(size: number): number {
  return Math.min(150 + size / 4000, 600);
}

export function useSourceOf(origin: Origin, contexts: readonly ContextInfo[]): Source {
  const typed = useDraft(manifestsDraft);
  const draft = useSettled(typed, typingPause(sizeOf(typed.files)));
  const shown = origin.kind === "server" ? origin.context.name : undefined;
  const under =
    origin.kind === "manifests" && draft.base.startsWith("context:") ? draft.base.slice("context:".length) : undefined;
  const context = shown ?? under;
  const status = useContextStatus(context);
  const revision = status?.revision ?? "";
  const data = origin.kind === "link" ? origin.data : undefined;

  const remote = useMemo((): Recipe => {
    if (context !== undefined) return { kind: "fetched", url: contextUrl(context, "snapshot"), revision };
    return data === undefined ? DEMO : { kind: "link", data };
  }, [context, revision, data]);
  const pasted = useMemo((): Recipe => {
    const { files, defaultNamespace, base } = draft;
    return {
      kind: "manifests",
      files,
      defaultNamespace,
      defaults: base === "defaults",
      base: under === undefined ? undefined : { recipe: remote },
    };
  }, [draft, under, remote]);

  const isPasted = origin.kind === "manifests";
  const recipe = isPasted ? pasted : remote;
  const key = `${origin.kind}/${shown ?? data?.slice(-64) ?? ""}`;
  const blank = isPasted && isBlank(draft);
  return useMemo(
    () => ({ origin, contexts, key, answeredBy: shown, recipe, status, blank }),
    [origin, contexts, key, shown, recipe, status, blank],
  );
}
