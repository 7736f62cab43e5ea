import { isIP } from "node:net";
import { UserError } from "@rolegraph/rbac";
import type { Request, RequestHandler } from "express";

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i;

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/** Following a link to the app is fine from anywhere: the page that holds the link learns nothing. */
function opensTheApp(request: Request): boolean {
  return (
    request.method === "GET" &&
    request.get("sec-fetch-dest") === "document" &&
    !request.path.toLowerCase().includes("/api/")
  );
}

/**
 * Keeps other web sites from reading through the user's browser: by a name of theirs that resolves to this server
 * (DNS rebinding), or by a request from their own page.
 */
export function guard(allowedHosts: readonly string[], hosted: boolean): RequestHandler {
  return (request, _response, next) => {
    const host = (request.headers.host ?? "").toLowerCase();
    const name = host.replace(/:\d+$/, "");
    // Probes come by address, and an address cannot be rebound.
    const isAddress = hosted && isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (!isLoopback(name) && !isAddress && !allowedHosts.includes(name)) {
      throw new UserError(
        "This server does not answer under that host name.",
        "Open it at the address that it printed, or start it with --allowed-host.",
        "forbidden",
      );
    }
    const { origin, "sec-fetch-site": site } = request.headers;
    const foreignOrigin = origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === host);
    const foreignSite = site !== undefined && site !== "same-origin" && site !== "none";
    if (foreignOrigin || (foreignSite && !opensTheApp(request))) {
      throw new UserError("Requests from other sites are refused.", "Open Rolegraph in a tab of its own.", "forbidden");
    }
    next();
  };
}
