import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { dig } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import express, { Router, type Request } from "express";
import { limiter } from "./limits.ts";

const COOKIE = "rolegraph-session";
const SESSION_MS = 12 * 3600_000;
const WRONG_TOKENS_A_MINUTE = 10;

function isSame(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** A session is its expiry time, signed with the token, so any replica can check a session and none stores one. */
function sessionUntil(token: string, end: string): string {
  return `${end}.${createHmac("sha256", token).update(`session ${end}`).digest("base64url")}`;
}

function hasSession({ headers }: Request, token: string): boolean {
  const session = new RegExp(`(?:^|;\\s*)${COOKIE}=(\\d{1,15})(\\.[\\w-]+)`).exec(headers.cookie ?? "");
  const [, end = "0", signature = ""] = session ?? [];
  return Number(end) > Date.now() && isSame(end + signature, sessionUntil(token, end));
}

function bearerOf({ headers }: Request): string | undefined {
  return /^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function hasBearer(request: Request, token: string): boolean {
  return isSame(bearerOf(request) ?? "", token);
}

/** Lets through only what has the token as a bearer, or the cookie that POST /session gives for it. */
export function tokenGate(token: string, cookiePath: string): Router {
  const router = Router();

  const isRight = (request: Request): boolean => {
    const given = bearerOf(request) ?? dig(request.body, "token");
    return typeof given === "string" && isSame(given, token);
  };
  const isGuess = (request: Request): boolean => request.path === "/session" || bearerOf(request) !== undefined;

  router.post("/session", express.json({ limit: "4kb" }));
  router.use(limiter(WRONG_TOKENS_A_MINUTE, (request) => !isGuess(request) || isRight(request)));
  router.post("/session", (request, response) => {
    if (!isRight(request))
      throw new UserError("That is not this server's token.", "Ask whoever runs the server for it.", "unauthenticated");
    const secure = request.secure || request.get("x-forwarded-proto") === "https";
    const options = { httpOnly: true, sameSite: "strict", secure, path: cookiePath, maxAge: SESSION_MS } as const;
    response
      .cookie(COOKIE, sessionUntil(token, String(Date.now() + SESSION_MS)), options)
      .status(204)
      .end();
  });
  router.use((request, response, next) => {
    if (hasSession(request, token) || isRight(request)) return next();
    response.set("www-authenticate", "Bearer");
    throw new UserError(
      "This server asks for its token.",
      "Reload the page to sign in, or send the token as a bearer.",
      "unauthenticated",
    );
  });
  return router;
}
