import type { ContextInfo } from "@rolegraph/sources";
import type { ParamChanges } from "../routing/address.ts";
import { EMBEDDED } from "../routing/page.ts";

/** What the address asks to see. */
export type RequestedSource =
  | { readonly kind: "server"; readonly context: ContextInfo }
  | { readonly kind: "manifests" | "demo" }
  | { readonly kind: "link"; readonly data: string; readonly stored?: string };

/** The cluster's fingerprint decides, since every kubeconfig has its own names. */
function contextMeant(contexts: readonly ContextInfo[], context?: string, cluster?: string): ContextInfo | undefined {
  const candidates = contexts.filter(({ fingerprint }) => cluster === undefined || fingerprint === cluster);
  const named = candidates.find(({ name }) => name === context);
  const usual = candidates.find(({ current }) => current);
  return named ?? (cluster === undefined ? (context === undefined ? usual : undefined) : (usual ?? candidates[0]));
}

/** The context that the address compares with. The shown one never stands in for it: that would read as no change. */
export function secondContextOf(
  { versusContext, versusCluster }: ParamChanges,
  contexts: readonly ContextInfo[],
  shown: string | undefined,
): string | undefined {
  if (versusContext === undefined) return undefined;
  const others = contexts.filter(({ name }) => name !== shown || name === versusContext);
  return contextMeant(others, versusContext, versusCluster)?.name;
}

/** Why this Rolegraph cannot give the answer that the address asks for, though it has the source. */
export function lackOf(
  params: ParamChanges,
  origin: RequestedSource,
  contexts: readonly ContextInfo[],
): string | undefined {
  const { at, versusAt, versusContext } = params;
  if (origin.kind === "demo" && (at ?? versusAt) !== undefined)
    return "This link points at a history that this Rolegraph does not keep";
  const shown = origin.kind === "server" ? origin.context.name : undefined;
  return versusContext !== undefined && secondContextOf(params, contexts, shown) === undefined
    ? `This link compares with the cluster "${versusContext}", which is not here`
    : undefined;
}

/** Undefined if the address means a cluster that is not here. Another one is never opened in its place. */
export function requestedSourceOf(
  { context, cluster, source, data, stored }: ParamChanges,
  contexts: readonly ContextInfo[],
): RequestedSource | undefined {
  if (stored !== undefined)
    return stored === "file" ? { kind: "link", data: EMBEDDED?.data ?? "" } : { kind: "link", data: "", stored };
  if (source === "link" || data !== undefined) return { kind: "link", data: data ?? "" };
  if (source === "manifests" || source === "demo") return { kind: source };
  if (context === undefined && cluster === undefined && contexts.length === 0) return { kind: "demo" };
  const found = contextMeant(contexts, context, cluster);
  if (found) return { kind: "server", context: found };
  return context === "demo" && cluster === undefined ? { kind: "demo" } : undefined;
}

export function paramsOfContext({ name, fingerprint }: ContextInfo): ParamChanges {
  return { context: name, cluster: fingerprint };
}

export function paramsOfSource(source: RequestedSource): ParamChanges {
  if (source.kind === "server") return paramsOfContext(source.context);
  return source.kind === "link"
    ? { source: "link", stored: source.stored, data: source.data || undefined }
    : { source: source.kind };
}
