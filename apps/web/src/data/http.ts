import { UserError } from "@rolegraph/rbac";
import type { ContextInfo, ContextList, ProblemDetails } from "@rolegraph/sources";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { EMBEDDED } from "../routing/page.ts";
import { sessionHeaders } from "./sign-in-state.ts";

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export function apiUrl(path: string, query: Query = {}): string {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  for (const [key, value] of Object.entries(query))
    for (const each of [value ?? []].flat()) url.searchParams.append(key, String(each));
  return url.href;
}

export function contextUrl(context: string, route: string, query?: Query): string {
  return apiUrl(`contexts/${encodeURIComponent(context)}/${route}`, query);
}

interface Server extends Partial<ContextList> {
  readonly items: readonly ContextInfo[];
  /** The server asks for a token first. */
  readonly locked?: boolean;
}

/** No contexts where there is no server: on a static host, or from disk. */
async function fetchServer(): Promise<Server> {
  const response =
    EMBEDDED || !window.location.protocol.startsWith("http")
      ? undefined
      : await fetch(apiUrl("contexts"), { headers: sessionHeaders() }).catch(() => undefined);
  // Only the server's own challenge asks for a token. Any other refusal is about the proxy in front.
  if (response?.status === 401 && response.headers.has("www-authenticate")) return { items: [], locked: true };
  const body = (await response?.json().catch(() => undefined)) as Partial<Server & ProblemDetails> | undefined;
  // A server that refuses must not pass for a static host, where the demo would open.
  if (body?.hint !== undefined) throw new UserError(body.detail ?? "", body.hint);
  if (response?.status === 401) throw new UserError("Your sign-in has ended.", "Reload the page to sign in again.");
  return { ...body, items: body?.items ?? [] };
}

export function useServer(): UseQueryResult<Server> {
  return useQuery({ queryKey: ["server"], queryFn: fetchServer });
}
