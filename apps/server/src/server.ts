import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { describeError, UserError } from "@rolegraph/rbac";
import { type ContextProvider, Contexts, HistoryThread, startRecording } from "@rolegraph/runtime";
import compression from "compression";
import express, { type Request, type RequestHandler, Router } from "express";
import { type Logger, pino } from "pino";
import { apiRouter } from "./api.ts";
import { tokenGate } from "./auth.ts";
import { guard, isLoopback } from "./guard.ts";
import { limiter } from "./limits.ts";
import { linksRouter, type LinkStore, refuseLinks } from "./links.ts";
import { openApi } from "./openapi.ts";
import { problemHandler } from "./problem.ts";
import { securityHeaders, webRouter } from "./web.ts";

/** How long requests that are under way get to finish at shutdown. */
const GRACE_MS = 10_000;

export interface ServerOptions {
  readonly sources: readonly ContextProvider[];
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly version: string;
  /** The folder of the built web app. */
  readonly webRoot: string;
  /** The built `@rolegraph/runtime/audit-worker`. */
  readonly auditScript: URL;
  /** `/`, or a path without a slash at its end. */
  readonly basePath: string;
  readonly allowedHosts: readonly string[];
  /** Without a token, whoever reaches the server may ask anything. */
  readonly token?: string;
  /** How many proxies in front may say whose request it is. */
  readonly trustedProxies: number;
  /** Requests a minute from one address. 0 is no limit. */
  readonly rateLimit: number;
  readonly links?: LinkStore;
  /** Where the past is read from. The contexts in `recorded` are written there on every change. */
  readonly history?: {
    readonly folder: string;
    readonly script: URL;
    readonly recorded: readonly string[];
    readonly keepMs?: number;
  };
  readonly logLevel: string;
}

export interface RunningServer {
  readonly url: string;
  close(): Promise<void>;
}

/** The query is left out, since it names people. So are all headers, since they hold credentials. */
function requestLog(log: Logger): RequestHandler {
  return ({ method, path, ip }, response, next) => {
    const started = performance.now();
    const level = /\/(?:health|ready)z$/.test(path) ? "debug" : "info";
    response.once("close", () =>
      log[level](
        { method, path, ip, status: response.statusCode, ms: Math.round(performance.now() - started) },
        "request",
      ),
    );
    next();
  };
}

/** Probes need no token, so they tell nothing but yes or no. */
function probes(contexts: Contexts): Router {
  const router = Router();
  router.get("/healthz", (_request, response) => void response.json({ status: "ok" }));
  router.get("/readyz", async (_request, response) => {
    if (!(await contexts.isReady()))
      throw new UserError("The current context has not been read.", "Wait, or see the server's log.", 503);
    response.json({ status: "ok" });
  });
  return router;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, port, basePath, token, links, rateLimit } = options;
  const log = pino({ level: options.logLevel }, process.stderr);
  const contexts = new Contexts(options.sources, {
    auditScript: options.auditScript,
    onOpenFailed: (context, error) =>
      log.warn(
        { context, cause: error instanceof UserError ? error.message : undefined },
        "a context could not be read",
      ),
  });

  const { history } = options;
  const past = history && new HistoryThread(history.script, history.folder);
  const onFailure = (context: string, error: unknown): void =>
    log.error({ context, cause: describeError(error).message }, "a state could not be recorded");
  const stopRecording = history?.recorded.length
    ? await startRecording(contexts, { ...history, contexts: history.recorded, onFailure })
    : undefined;
  const api = Router();
  api.use((_request, response, next) => {
    response.set("cache-control", "no-store");
    next();
  });
  if (token !== undefined) api.use(tokenGate(token, basePath));
  api.get("/openapi.json", (_request, response) => void response.json(openApi(options.version, basePath)));
  api.get(
    "/contexts",
    (_request, response) =>
      void response.json({
        items: contexts.list().map((each) => ({ ...each, hasHistory: past && true })),
        shortLinks: links !== undefined,
      }),
  );
  api.use("/links", links ? linksRouter(links) : refuseLinks);
  api.use(apiRouter(contexts, past));

  const app = express().set("etag", false).set("trust proxy", options.trustedProxies);
  app.use(requestLog(log), securityHeaders(), guard(options.allowedHosts, !isLoopback(host)));
  app.use(probes(contexts)).use(basePath, probes(contexts));
  if (rateLimit > 0) app.use(limiter(rateLimit));
  // On one machine, compressing takes longer than sending.
  const isRemote = (request: Request): boolean => !isLoopback(host) || !isLoopback(request.hostname);
  app.use(
    compression({
      level: 1,
      filter: (request, response) => isRemote(request) && compression.filter(request, response),
    }),
  );
  app.use(basePath, Router().use("/api/v1", api).use(webRouter(options.webRoot)));
  const home = basePath.replace(/\/?$/, "/");
  app.use(() => {
    throw new UserError(
      "There is nothing at this address.",
      `The app is at ${home}, and the API under ${home}api/v1/contexts.`,
      404,
    );
  });
  app.use(problemHandler(log));

  const server = app.listen(port, host);
  await once(server, "listening").catch((error: unknown) => {
    stopRecording?.();
    contexts.close();
    throw error;
  });
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}${home}`;
  log.info({ url }, "listening");
  return {
    url,
    async close() {
      log.info("shutting down");
      const closed = once(server.close(), "close");
      stopRecording?.();
      contexts.endWatches();
      const timers = [
        setInterval(() => server.closeIdleConnections(), 50),
        setTimeout(() => server.closeAllConnections(), GRACE_MS),
      ];
      await closed;
      timers.forEach(clearTimeout);
      past?.close();
      contexts.close();
    },
  };
}
