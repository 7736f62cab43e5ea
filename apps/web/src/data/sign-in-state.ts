import { Store } from "../routing/store.ts";

/** Set while the server, or a proxy in front of it, asks for a new sign-in. */
export const signedOut = new Store(false);
