import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import path from "node:path";
import express, { Router, type RequestHandler } from "express";
import helmet from "helmet";
import { getOrCreate } from "@rolegraph/rbac";

/** The web app's build leaves this in the place of the nonce. */
const NONCE_MARK = "ROLEGRAPH_NONCE";

const nonces = new WeakMap<ServerResponse, string>();

function nonceOf(response: ServerResponse): string {
  return getOrCreate(nonces, response, () => randomBytes(16).toString("base64"));
}

/** Nothing inline runs, and nothing is fetched from another host. The editor and the dialogs write styles, by nonce. */
export function securityHeaders(): RequestHandler {
  const directives = {
    "default-src": ["'none'"],
    "script-src": ["'self'"],
    "style-src": ["'self'", (_: unknown, response: ServerResponse): string => `'nonce-${nonceOf(response)}'`],
    "img-src": ["'self'", "data:", "blob:"],
    "font-src": ["'self'"],
    "connect-src": ["'self'"],
    "worker-src": ["'self'"],
    "base-uri": ["'none'"],
    "form-action": ["'self'"],
    "frame-ancestors": ["'none'"],
  };
  // TLS ends in front of this server, and that is where HSTS belongs.
  return helmet({ contentSecurityPolicy: { useDefaults: false, directives }, strictTransportSecurity: false });
}

export function webRouter(root: string): Router {
  const router = Router();
  router.get(["/", "/index.html"], async ({ originalUrl, baseUrl }, response) => {
    // The app's addresses are relative, so a base path needs its last slash.
    if (baseUrl !== "" && originalUrl.split("?")[0] === baseUrl) return response.redirect(308, `${baseUrl}/`);
    const page = await readFile(path.join(root, "index.html"), "utf8");
    response
      .set("cache-control", "no-store")
      .type("html")
      .send(page.replaceAll(NONCE_MARK, nonceOf(response)));
  });
  router.use("/assets", express.static(path.join(root, "assets"), { immutable: true, maxAge: "1y" }));
  router.use(express.static(root, { index: false }));
  return router;
}
