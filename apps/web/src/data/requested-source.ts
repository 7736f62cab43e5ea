import type { ContextInfo } from "@rolegraph/sources";
import type { ParamChanges } from "../routing/address.ts";
import { EMBEDDED } from "../routing/page.ts";
import type { RequestedSource } from "./source.ts";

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
  const candidates = contexts.filter(({ fingerprint }) => cluster === undefined || fingerprint === cluster);
  const named = candidates.find(({ name }) => name === context);
  const usual = candidates.find(({ current }) => current);
  const found =
    named ?? (cluster === undefined ? (context === undefined ? usual : undefined) : (usual ?? candidates[0]));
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
