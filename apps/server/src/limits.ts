import { UserError } from "@rolegraph/rbac";
import type { Request, RequestHandler } from "express";
import { rateLimit } from "express-rate-limit";

/** At most this many requests a minute from one address. Each replica counts for itself. */
export function limiter(limit: number, skip?: (request: Request) => boolean): RequestHandler {
  return rateLimit({
    limit,
    skip,
    windowMs: 60_000,
    legacyHeaders: false,
    standardHeaders: true,
    validate: false,
    handler: (_request, _response, next) =>
      next(new UserError("Too many requests came from this address.", "Wait a minute.", 429)),
  });
}
