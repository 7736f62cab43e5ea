import { UserError } from "@rolegraph/rbac";
import type { ProblemDetails } from "@rolegraph/sources";

/** Rejects with a Failure that says what the server said. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    throw new UserError("The Rolegraph server does not answer.", "Start it again with rolegraph, then retry.");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemDetails>;
  throw new UserError(
    problem.detail ?? `The server answered with status ${response.status}.`,
    problem.hint ?? "Try again in a moment.",
  );
}

export async function getJson<Body>(url: string, signal?: AbortSignal): Promise<Body> {
  return (await (await request(url, { signal })).json()) as Body;
}
