import { Store } from "../routing/store.ts";

/** Set while the server, or a proxy in front of it, asks for a new sign-in. */
export const signedOut = new Store(false);

/** The name of the header that holds the session, and of its place in the browser's storage. */
export const SESSION = "rolegraph-session";

/** What signs this page in on loopback. Elsewhere a cookie does. */
export const session = new Store<string | undefined>(undefined);

export function sessionHeaders(): Record<string, string> {
  const value = session.get();
  return value === undefined ? {} : { [SESSION]: value };
}
