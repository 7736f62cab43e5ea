import type { Identity } from "@rolegraph/rbac";
import { useServer } from "./http.ts";
import { useSource } from "./source.ts";

/** Who is signed in, if the server answers each viewer by their own rights and one of its clusters is the source. */
export function useViewer(): Identity | undefined {
  const [{ origin }, { data }] = [useSource(), useServer()];
  return origin.kind === "server" ? data?.viewer : undefined;
}
