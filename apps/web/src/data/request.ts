import { UserError } from "@rolegraph/rbac";
import type { ProblemDetails } from "@rolegraph/sources";
import { noteReceipts } from "./receipts.ts";
import { sessionHeaders, signedOut } from "./sign-in-state.ts";

/** Rejects with a UserError that says what the server said. */
export async function request(
  url: string,
  init?: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
): Promise<Response> {
  // The API never redirects. A proxy that does is sending the user to sign in, at a host that this page cannot call.
  const isApi = url.includes("/api/v1/");
  const headers = { ...(isApi && sessionHeaders()), ...init?.headers };
  const response = await fetch(url, { redirect: isApi ? "manual" : "follow", ...init, headers }).catch(
    (error: unknown) => {
      if (error instanceof UserError) throw error;
      throw new UserError("The Rolegraph server does not answer.", "Start it again with rolegraph, then retry.");
    },
  );
  const isSignedOut = (response.status === 401 || response.type === "opaqueredirect") && !url.endsWith("/session");
  if (isApi && isSignedOut !== signedOut.get()) signedOut.set(isSignedOut);
  if (isSignedOut)
    throw new UserError("Your sign-in has ended.", "Reload the page to sign in again. Your drafts are kept.");
  if (response.ok) {
    noteReceipts(response);
    return response;
  }
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemDetails>;
  throw new UserError(
    problem.detail ?? `The server answered with status ${response.status}.`,
    problem.hint ?? "Try again in a moment.",
    response.status === 422 ? "outside-slice" : undefined,
  );
}

export async function getJson<Body>(url: string, signal?: AbortSignal): Promise<Body> {
  return (await (await request(url, { signal })).json()) as Body;
}
