import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { dig } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import express, { Router, type Request } from "express";
import { limiter } from "./limits.ts";
import { newSecret } from "./user-token.ts";

/** The name of the cookie, and of the header that takes its place. */
const SESSION = "rolegraph-session";
const SESSION_MS = 12 * 3600_000;
const LOCAL_SESSION_MS = 365 * 24 * 3600_000;
const WRONG_TOKENS_A_MINUTE = 10;

function isSame(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** A session is its expiry time, signed, so any replica with the key can check a session and none stores one. */
function sessionUntil(key: string, end: string): string {
  return `${end}.${createHmac("sha256", key).update(`session ${end}`).digest("base64url")}`;
}

function hasSession(request: Request, key: string): boolean {
  const session =
    request.get(SESSION) ?? new RegExp(`(?:^|;\\s*)${SESSION}=([^;]*)`).exec(request.get("cookie") ?? "")?.[1] ?? "";
  const [end = ""] = session.split(".");
  return Number(end) > Date.now() && isSame(session, sessionUntil(key, end));
}

function bearerOf({ headers }: Request): string | undefined {
  return /^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function hasBearer(request: Request, token: string): boolean {
  return isSame(bearerOf(request) ?? "", token);
}

/**
 * Lets through only what has the token as a bearer, or the session that POST /session gives for it. The sessions of a
 * user's own token end with this process: an open tab goes on sending its session to whoever takes the port next.
 */
export function tokenGate(token: string, cookiePath: string, isUserToken = false): Router {
  const router = Router();
  const [key, maxAge] = isUserToken ? [newSecret(), LOCAL_SESSION_MS] : [token, SESSION_MS];

  const isRight = (request: Request): boolean => {
    const given = bearerOf(request) ?? dig(request.body, "token");
    return typeof given === "string" && isSame(given, token);
  };
  const isGuess = (request: Request): boolean => request.path === "/session" || bearerOf(request) !== undefined;

  router.post("/session", express.json({ limit: "4kb" }));
  router.use(limiter(WRONG_TOKENS_A_MINUTE, (request) => !isGuess(request) || isRight(request)));
  router.post("/session", (request, response) => {
    if (!isRight(request))
      throw new UserError(
        "That is not this server's token.",
        isUserToken ? "Open the address that rolegraph printed." : "Ask whoever runs the server for it.",
        "unauthenticated",
      );
    const session = sessionUntil(key, String(Date.now() + maxAge));
    // A browser sends a cookie to every port of its host, and on loopback those belong to any user of the machine.
    if (dig(request.body, "cookie") === false) return void response.set(SESSION, session).status(204).end();
    const secure = request.secure || request.get("x-forwarded-proto") === "https";
    const options = { httpOnly: true, sameSite: "strict", secure, path: cookiePath, maxAge } as const;
    response.cookie(SESSION, session, options).status(204).end();
  });
  router.use((request, response, next) => {
    if (hasSession(request, key) || isRight(request)) return next();
    response.set("www-authenticate", "Bearer");
    throw new UserError(
      "This server asks for its token.",
      isUserToken
        ? "Open the address that rolegraph printed, or send the token in it as a bearer."
        : "Reload the page to sign in, or send the token as a bearer.",
      "unauthenticated",
    );
  });
  return router;
}
