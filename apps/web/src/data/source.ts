import type { ContextInfo, ContextStatus, Source } from "@rolegraph/sources";
import { createContext, use, useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { contextIn, defaultsIn, manifestsDraft, typingPause } from "./drafts.ts";
import { isBlank, sizeOf } from "./file-draft.ts";
import { apiUrl, contextUrl } from "./http.ts";
import type { RequestedSource } from "./requested-source.ts";
import { useContextStatus } from "./status.ts";
import { useChangeOver } from "./use-change.ts";
import { useMembersOver } from "./use-members.ts";
import { useSettled } from "./use-settled.ts";

export interface AnswerSource {
  readonly origin: RequestedSource;
  readonly contexts: readonly ContextInfo[];
  /** Stays the same while the data changes, so that the last answer can be shown until the next is ready. */
  readonly key: string;
  /** The same before and after a proposed change. */
  readonly place: string;
  /** Member lists of this tab, or of the address, lie over the source. */
  readonly hasOwnMembers: boolean;
  /** The context whose server answers questions. Without one the worker does, from `description`. */
  readonly answeredBy?: string;
  readonly description: Source;
  /** Set while the state after a proposed change is shown: the description for the state before it. */
  readonly unchanged?: Source;
  /** Of the cluster that is shown, or that lies under the manifests. */
  readonly status?: ContextStatus;
  /** Where objects that name no namespace go. */
  readonly namespace: string;
  /** The editor is the source, and holds nothing. */
  readonly blank: boolean;
}

export const SourceContext = createContext<AnswerSource | undefined>(undefined);

export function useSource(): AnswerSource {
  const source = use(SourceContext);
  if (!source) throw new Error("A screen was drawn without a source.");
  return source;
}

/** The live cluster that is shown as it is, if that is the source. */
export function useCluster(): string | undefined {
  const { origin, answeredBy } = useSource();
  return origin.kind === "server" && origin.context.kind === "cluster" ? answeredBy : undefined;
}

/** The same source, answered in this tab, for questions whose text must never reach the server. */
export function useLocalSource(): AnswerSource {
  const source = useSource();
  return useMemo(() => ({ ...source, answeredBy: undefined }), [source]);
}

const DEMO: Source = { kind: "demo" };

/** With `after`, the source is the Comparison with the proposed change, if there is a change. */
export function useSourceOf(origin: RequestedSource, contexts: readonly ContextInfo[], after: boolean): AnswerSource {
  const typed = useStore(manifestsDraft);
  const draft = useSettled(typed, typingPause(sizeOf(typed.files)));
  const shown = origin.kind === "server" ? origin.context.name : undefined;
  const under = origin.kind === "manifests" ? contextIn(draft.base) : undefined;
  const context = shown ?? under;
  const typedAt = useParam("at");
  const at = shown === undefined ? undefined : typedAt;
  // The past does not change.
  const own = useContextStatus(at === undefined ? context : undefined);
  const revision = own?.revision ?? "";
  const data = origin.kind === "link" ? origin.data : undefined;

  const stored = origin.kind === "link" ? origin.stored : undefined;

  const remote = useMemo((): Source => {
    if (stored !== undefined) return { kind: "short-link", url: apiUrl(`links/${encodeURIComponent(stored)}`) };
    if (context !== undefined) return { kind: "server", url: contextUrl(context, "snapshot", { at }), revision };
    return data === undefined ? DEMO : { kind: "link", data };
  }, [context, at, revision, data, stored]);
  const pasted = useMemo((): Source => {
    const { files, defaultNamespace, base } = draft;
    const version = defaultsIn(base);
    const own: Source = version === undefined ? { kind: "nothing" } : { kind: "defaults", version };
    return { kind: "manifests", base: under === undefined ? own : remote, input: { files }, defaultNamespace };
  }, [draft, under, remote]);

  const isPasted = origin.kind === "manifests";
  const place = `${origin.kind}/${shown ?? stored ?? data?.slice(-64) ?? ""}`;
  const plain = isPasted ? pasted : remote;
  const description = useMembersOver(plain, place);
  const namespace = origin.kind === "server" ? origin.context.namespace : isPasted ? draft.defaultNamespace : "default";
  const { changed, other } = useChangeOver(description, namespace, after, shown, contexts);
  // A comparison is only as current as the older of its sides.
  const status = other?.stale && !own?.stale ? other : own;
  const key = `${place}${at ?? ""}${changed ? "/after" : ""}`;
  const blank = isPasted && isBlank(draft);
  return useMemo(() => {
    const common = { origin, contexts, key, place, status, blank, namespace, hasOwnMembers: description !== plain };
    return changed
      ? { ...common, description: changed, unchanged: description }
      : { ...common, description, answeredBy: description === plain && at === undefined ? shown : undefined };
  }, [origin, contexts, key, place, plain, at, shown, description, changed, status, blank, namespace]);
}
