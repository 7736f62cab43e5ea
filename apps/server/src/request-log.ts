import { isQuestionName } from "@rolegraph/questions";
import type { Request, RequestHandler } from "express";
import type { Logger } from "pino";
import { viewerOf } from "./callers.ts";
import { Metrics } from "./metrics.ts";

/** A token, and pasted text, which may hold anything. */
const PASTED = new Set(["text", "policy", "change", "token"]);

/** Of a POST, only its address: the body is never logged. */
function askedIn({ query }: Request): object {
  return Object.fromEntries(Object.entries(query).map(([name, value]) => [name, PASTED.has(name) ? "(text)" : value]));
}

/** Headers are left out, since they hold credentials. The query names people, so it is logged only with its viewer. */
export function requestLog(log: Logger, { answers }: Metrics): RequestHandler {
  return (request, response, next) => {
    const { method, path, ip } = request;
    const started = performance.now();
    const level = /\/(?:healthz|readyz|metrics|rights)$/.test(path) ? "debug" : "info";
    response.once("close", () => {
      const viewer = viewerOf(request);
      const who = viewer && { ...viewer, query: askedIn(request) };
      const [ms, status, question = ""] = [
        performance.now() - started,
        response.statusCode,
        /\/api\/v1\/.*\/([^/]+)$/.exec(path)?.[1],
      ];
      log[level]({ method, path, ip, ...who, status, ms: Math.round(ms) }, "request");
      if (isQuestionName(question)) answers.observe({ question, code: status }, ms / 1000);
    });
    next();
  };
}
