import { once } from "node:events";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { codeOf } from "@rolegraph/inputs";
import type { PolicyTexts } from "@rolegraph/questions";
import { describeError, unique, UserError } from "@rolegraph/rbac";
import {
  type ContextProvider,
  Contexts,
  type HistoryJob,
  JobThread,
  LinkThread,
  startRecording,
  Viewers,
} from "@rolegraph/runtime";
import type { ContextList } from "@rolegraph/sources";
import compression from "compression";
import express, { type Request, type RequestHandler, type Response, Router } from "express";
import { type Logger, pino } from "pino";
import { apiRouter } from "./api.ts";
import { hasBearer, tokenGate } from "./auth.ts";
import { accessOf, eachViewer, everyCaller, type ViewerHeaders } from "./callers.ts";
import { fleetRouter } from "./fleet.ts";
import { guard, isLoopback } from "./guard.ts";
import { limiter } from "./limits.ts";
import { linksRouter, type LinkStore, refuseLinks } from "./links.ts";
import { Metrics } from "./metrics.ts";
import { openApi } from "./openapi.ts";
import { problemHandler } from "./problem.ts";
import { type AddressTest, proxyGate } from "./proxy.ts";
import { single } from "./questions.ts";
import { requestLog } from "./request-log.ts";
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
  /** The token is that of the user who started the server, and goes into its `address`. */
  readonly isUserToken?: boolean;
  /** With this, only the authenticating proxy is answered. */
  readonly isProxy?: AddressTest;
  /** With these, each viewer is answered with what their own RBAC lets them read. */
  readonly viewers?: ViewerHeaders;
  /** A bearer token that opens /metrics, and nothing else. */
  readonly metricsToken?: string;
  /** The checks whose verdicts /metrics tells. */
  readonly policy?: PolicyTexts;
  /** How many proxies in front may say whose request it is. */
  readonly trustedProxies: number;
  /** Requests a minute from one viewer or address. 0 is no limit. */
  readonly rateLimit: number;
  readonly links?: LinkStore;
  /** Set if the server was narrowed to these contexts. It then takes and opens no short link to another. */
  readonly onlyContexts?: readonly string[];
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
  /** What a person opens. It may hold the token, so it is never logged. */
  readonly address: string;
  close(): Promise<void>;
}

/** Probes need no token, so they tell nothing but yes or no. */
function probes(contexts: Contexts): Router {
  const router = Router();
  router.get("/healthz", (_request, response) => void response.json({ status: "ok" }));
  router.get("/readyz", async (_request, response) => {
    if (!(await contexts.isReady()))
      throw new UserError("The current context has not been read.", "Wait, or see the server's log.", "unavailable");
    response.json({ status: "ok" });
  });
  return router;
}

/** A failing API server fails every review, so one line in this time tells it. */
const REVIEW_WARNING_MS = 10_000;

function viewersOf(contexts: Contexts, metrics: Metrics, log: Logger): Viewers {
  const warned = new Map<string, number>();
  return new Viewers(contexts, (context, outcome, error) => {
    metrics.reviews.inc({ context, outcome });
    if (outcome !== "failed" || Date.now() - (warned.get(context) ?? 0) < REVIEW_WARNING_MS) return;
    warned.set(context, Date.now());
    log.error(
      { context, cause: describeError(error).message },
      "a viewer's rights could not be reviewed, so they are denied",
    );
  });
}

/** For the metrics token or, past `gates`, for whoever may read everything that the figures are about. */
function metricsRouter(
  metrics: Metrics,
  contexts: Contexts,
  { metricsToken, token }: ServerOptions,
  gates: readonly RequestHandler[],
): Router {
  const scrape = async (_request: Request, response: Response): Promise<void> =>
    void response.type(metrics.contentType).send(await metrics.scrape(contexts, () => !response.destroyed));
  const requireFullRights: RequestHandler = async (request, _response, next) => {
    const access = accessOf(request);
    const rights = await Promise.all(Metrics.contextsOf(contexts).map((name) => access.mayReadAllOf(name)));
    // With a metrics token the proxy lets this path through unchecked, so coming through it proves nothing.
    const isAllowed = access.viewer
      ? rights.length > 0 && rights.every(Boolean)
      : metricsToken === undefined || token !== undefined;
    if (isAllowed) return next();
    throw new UserError(
      "The metrics are for those who may read the whole cluster.",
      "Send the token of --metrics-token-file as a bearer.",
      "forbidden",
    );
  };
  return Router()
    .get("/", (request, response, next) =>
      metricsToken !== undefined && hasBearer(request, metricsToken) ? scrape(request, response) : next(),
    )
    .get("/", ...gates, requireFullRights, scrape);
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, port, basePath, token, links, rateLimit, isProxy, isUserToken } = options;
  const log = pino({ level: options.logLevel }, process.stderr);
  const metrics = new Metrics(options.policy);
  const contexts = new Contexts(options.sources, {
    onReconnect: (context) => metrics.reconnects.inc({ context }),
    auditScript: options.auditScript,
    onOpenFailed: (context, error) =>
      log.warn(
        { context, cause: error instanceof UserError ? error.message : undefined },
        "a context could not be read",
      ),
  });

  const { history } = options;
  const past = history && new JobThread<HistoryJob>(history.script, history.folder);
  const linkThread = new LinkThread(options.auditScript);
  const onFailure = (context: string, error: unknown): void =>
    log.error({ context, cause: describeError(error).message }, "a state could not be recorded");
  const stopRecording = history?.recorded.length
    ? await startRecording(contexts, { ...history, contexts: history.recorded, onFailure })
    : undefined;
  const callerGates = [
    ...(isProxy ? [proxyGate(isProxy)] : []),
    options.viewers ? eachViewer(viewersOf(contexts, metrics, log), options.viewers) : everyCaller(contexts),
  ];
  const tokenGates = token === undefined ? [] : [tokenGate(token, basePath, isUserToken)];
  const api = Router();
  api.use((_request, response, next) => {
    response.set("cache-control", "no-store");
    next();
  });
  for (const gate of tokenGates) api.use(gate);
  let described: string | undefined;
  api.get(
    "/openapi.json",
    (_request, response) =>
      void response.type("json").send((described ??= JSON.stringify(openApi(options.version, basePath)))),
  );
  api.get("/contexts", (request, response) => {
    const access = accessOf(request);
    const items = access.list().map((each) => ({ ...each, hasHistory: past && true }));
    response.json({ items, shortLinks: links !== undefined, viewer: access.viewer } satisfies ContextList);
  });
  api.get("/rights", async (request, response) => {
    const receipts = single(request.query.receipts, "receipts")?.split(",") ?? [];
    response.json({ isCurrent: await accessOf(request).confirms(receipts) });
  });
  api.use("/links", links ? linksRouter(links, linkThread, options.onlyContexts) : refuseLinks);
  api.use(
    apiRouter(past),
    fleetRouter((...args) => contexts.auditOnce(...args)),
  );

  const isTrusted = (address: string, hop: number): boolean =>
    hop < options.trustedProxies && (hop > 0 || (isProxy?.(address) ?? true));
  const app = express().set("etag", false).set("trust proxy", isTrusted);
  app.use(
    requestLog(log, metrics),
    securityHeaders(),
    guard(options.allowedHosts, !isLoopback(host) || options.viewers !== undefined),
  );
  app.use(probes(contexts)).use(basePath, probes(contexts));
  app.use(
    unique(["/metrics", path.posix.join(basePath, "metrics")]),
    metricsRouter(metrics, contexts, options, [...callerGates, ...tokenGates]),
  );
  app.use(callerGates);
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
      "not-found",
    );
  });
  app.use(problemHandler(log));

  const server = app.listen(port, host);
  await once(server, "listening").catch((error: unknown) => {
    stopRecording?.();
    contexts.close();
    const code = codeOf(error);
    if (code === undefined) throw error;
    if (code === "EADDRINUSE")
      throw new UserError(
        `Port ${port} is in use, perhaps by another Rolegraph.`,
        "Choose another with --port, or any free one with --port 0.",
      );
    throw new UserError(`Cannot listen on ${host}:${port} (${code}).`, "Check --host and --port.");
  });
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}${home}`;
  log.info({ url }, "listening");
  // The current context is read while the browser starts.
  void contexts.isReady();
  return {
    address: isUserToken ? `${url}?token=${token}` : url,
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
      linkThread.close();
      contexts.close();
    },
  };
}
