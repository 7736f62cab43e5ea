/** Exchanges the server's token for a session, which all tabs of this server share. */
import { isLocalLink } from "@rolegraph/links";
import { apiUrl } from "./http.ts";
import { request } from "./request.ts";
import { SESSION, session } from "./sign-in-state.ts";

/** Where storage is forbidden, the session lasts as long as the page. */
function inStorage<Result>(work: (storage: Storage) => Result): Result | undefined {
  try {
    return work(window.localStorage);
  } catch {
    return undefined;
  }
}

/** A cookie would go to every port of the machine, whoever listens there. The browser's storage is for one port alone. */
export async function signIn(token: string): Promise<void> {
  const { headers } = await request(apiUrl("session"), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ token, cookie: !isLocalLink(window.location.href) }),
  });
  const value = headers.get(SESSION);
  if (value === null) return;
  session.set(value);
  inStorage((storage) => storage.setItem(SESSION, value));
}

/** Signs in with the token in the page's address, and takes it out of there. A wrong one leads to the sign-in form. */
export async function resumeSession(): Promise<void> {
  const restore = (): void => session.set(inStorage((storage) => storage.getItem(SESSION)) ?? undefined);
  restore();
  window.addEventListener("storage", ({ key }) => (key ?? SESSION) === SESSION && restore());
  const url = new URL(window.location.href);
  const token = url.searchParams.get("token");
  if (token === null) return;
  url.searchParams.delete("token");
  window.history.replaceState(null, "", url);
  await signIn(token).catch(() => undefined);
}
