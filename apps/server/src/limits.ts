import { UserError } from "@rolegraph/rbac";
import type { Request, RequestHandler } from "express";
import { ipKeyGenerator, rateLimit } from "express-rate-limit";
import { userOf } from "./callers.ts";

/** At most this many requests a minute from one viewer or, where there are none, from one address. Each replica counts for itself. */
export function limiter(limit: number, skip?: (request: Request) => boolean): RequestHandler {
  return rateLimit({
    limit,
    skip,
    windowMs: 60_000,
    keyGenerator(request) {
      const user = userOf(request);
      return user === undefined ? ipKeyGenerator(request.ip ?? "") : `user ${user}`;
    },
    legacyHeaders: false,
    standardHeaders: true,
    validate: false,
    handler: (_request, _response, next) =>
      next(new UserError("Too many requests came from this caller.", "Wait a minute.", "rate-limited")),
  });
}
