import { type Identity, signedIn, UserError } from "@rolegraph/rbac";
import { type Access, type Asker, Contexts, FullAccess, ViewerAccess, Viewers } from "@rolegraph/runtime";
import { type Request, type RequestHandler, type Response } from "express";

/** Tells who is asking, and gives each request the access that goes with that. */

/** The headers in which an authenticating proxy names the user. */
export interface ViewerHeaders {
  readonly user: string;
  readonly groups?: string;
  /** What the API server puts before the names that it gets from the same identity provider. */
  readonly userPrefix?: string;
  readonly groupPrefix?: string;
}

/** Node reads a header as Latin-1, and proxies write names as UTF-8. */
function valuesOf({ headersDistinct }: Request, name: string | undefined): string[] {
  const values = name === undefined ? [] : (headersDistinct[name.toLowerCase()] ?? []);
  return values.map((value) => Buffer.from(value, "latin1").toString());
}

/** Undefined unless exactly one user is named: of two, one may be the client's own, which the proxy failed to remove. */
function viewerNamedIn(
  request: Request,
  { user, groups, userPrefix = "", groupPrefix = "" }: ViewerHeaders,
): Identity | undefined {
  const [name, second] = valuesOf(request, user);
  if (!name || second !== undefined) return undefined;
  const names = valuesOf(request, groups)
    .flatMap((value) => value.split(","))
    .map((group) => group.trim())
    .filter(Boolean);
  return signedIn(userPrefix + name, names.map((group) => groupPrefix + group).sort());
}

const accesses = new WeakMap<Request, Access>();

export function accessOf(request: Request): Access {
  const access = accesses.get(request);
  if (!access) throw new Error("A route was reached before its caller was known.");
  return access;
}

/** Undefined on a server without viewers, and for a request whose headers were not believed. */
export function viewerOf(request: Request): Identity | undefined {
  return accesses.get(request)?.viewer;
}

export function userOf(request: Request): string | undefined {
  return viewerOf(request)?.user;
}

/** Who asks, for taking turns: the viewer or, where there are none, the address. */
export function askerOf(response: Response): Asker {
  const user = userOf(response.req);
  return { caller: user === undefined ? (response.req.ip ?? "") : `user ${user}`, isWanted: () => !response.destroyed };
}

export function everyCaller(contexts: Contexts): RequestHandler {
  const access = new FullAccess(contexts);
  return (request, _response, next) => {
    accesses.set(request, access);
    next();
  };
}

export function eachViewer(viewers: Viewers, headers: ViewerHeaders): RequestHandler {
  return (request, response, next) => {
    const viewer = viewerNamedIn(request, headers);
    if (!viewer)
      throw new UserError(
        `The request does not name one user in the header ${headers.user}.`,
        "Open Rolegraph through its sign-in proxy.",
        "unauthenticated",
      );
    const receipts = new Set<string>();
    // The app asks for one context at a time. A whole fleet's receipts would outgrow what proxies allow a header.
    const hasReceipts = /\/api\/v1\/(?:contexts|links)\//.test(request.path);
    const onReceipt = (receipt: string): void => {
      if (hasReceipts && !response.headersSent)
        response.set("rolegraph-receipts", [...receipts.add(receipt)].join(","));
    };
    accesses.set(request, new ViewerAccess(viewers, viewer, onReceipt));
    next();
  };
}
