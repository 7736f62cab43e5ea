import type { ContextInfo, ProblemDetails } from "@rolegraph/questions";
import { Failure } from "./failure.ts";

type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export function apiUrl(path: string, query: Query = {}): string {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  for (const [key, value] of Object.entries(query))
    for (const each of [value ?? []].flat()) url.searchParams.append(key, String(each));
  return url.href;
}

export function contextUrl(context: string, route: string, query?: Query): string {
  return apiUrl(`contexts/${encodeURIComponent(context)}/${route}`, query);
}

/** Rejects with a Failure that says what the server said. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Failure("The Rolegraph server does not answer.", "Start it again with rolegraph, then retry.");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemDetails>;
  throw new Failure(
    problem.detail ?? `The server answered with status ${response.status}.`,
    problem.hint ?? "Try again in a moment.",
  );
}

export async function getJson<Body>(url: string, signal?: AbortSignal): Promise<Body> {
  return (await (await request(url, { signal })).json()) as Body;
}

/** None where there is no server: on a static host, or from disk. */
export async function fetchContexts(): Promise<readonly ContextInfo[]> {
  if (!window.location.protocol.startsWith("http")) return [];
  const { items } = await getJson<{ items?: ContextInfo[] }>(apiUrl("contexts")).catch(() => ({ items: undefined }));
  return items ?? [];
}
