import { STATUS_CODES } from "node:http";
import { dig, formatMebibytes } from "@rolegraph/manifests";
import { count, type ErrorKind, UserError } from "@rolegraph/rbac";
import type { ProblemDetails } from "@rolegraph/sources";
import type { ErrorRequestHandler } from "express";
import type { Logger } from "pino";

const STATUSES: Record<ErrorKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  abandoned: 408,
  conflict: 409,
  "too-large": 413,
  "outside-slice": 422,
  "rate-limited": 429,
  internal: 500,
  unsupported: 501,
  "cluster-failed": 502,
  unavailable: 503,
  "storage-full": 507,
};

function problem(status: number, detail: string, hint: string): ProblemDetails {
  return { title: STATUS_CODES[status] ?? "Error", status, detail, hint };
}

/** Undefined for an error that nobody expected. Its message may hold anything, so it is not passed on. */
function describe(error: unknown): ProblemDetails | undefined {
  if (error instanceof UserError) return problem(STATUSES[error.kind], error.message, error.hint);
  const status = error instanceof Error && "status" in error ? Number(error.status) : 0;
  if (status === 413) {
    const limit = Number(dig(error, "limit"));
    const words = limit < 1 << 20 ? count(limit, "byte") : formatMebibytes(limit);
    return problem(
      status,
      `The request's body is larger than the limit of ${words}.`,
      "For a link, share only the view, or an HTML file. For a change or a policy, use the command.",
    );
  }
  return status >= 400 && status < 500
    ? problem(status, "The request is malformed.", "Check its address and body.")
    : undefined;
}

export function problemHandler(log: Logger): ErrorRequestHandler {
  return (error: unknown, _request, response, _next) => {
    const known = describe(error);
    if (!known) log.error({ stack: error instanceof Error ? error.stack : undefined }, "request failed");
    const body =
      known ?? problem(500, "Rolegraph failed to answer.", "This is a fault in Rolegraph. The server's log says more.");
    if (response.headersSent) response.end();
    else response.status(body.status).type("application/problem+json").json(body);
  };
}
