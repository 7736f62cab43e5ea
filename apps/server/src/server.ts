import { once } from "node:events";
import type { AddressInfo } from "node:net";
import compression from "compression";
import express from "express";
import helmet from "helmet";
import { pino, type Logger } from "pino";
import { apiRouter } from "./api.ts";
import { Contexts } from "./contexts.ts";
import { guard } from "./guard.ts";
import { HttpError, problemHandler } from "./problem.ts";
import type { Source } from "./source.ts";

export interface ServerOptions {
  readonly sources: readonly Source[];
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  /** The folder of the built web app. */
  readonly webRoot: string;
  /** The built `@rolegraph/server/audit-worker`. */
  readonly auditScript: URL;
  readonly log?: Logger;
}

export interface RunningServer {
  readonly url: string;
  close(): Promise<void>;
}

const CONTENT_POLICY = {
  "default-src": ["'none'"],
  "script-src": ["'self'"],
  // The editor and the dialogs write style elements.
  "style-src": ["'self'", "'unsafe-inline'"],
  "img-src": ["'self'", "data:", "blob:"],
  "font-src": ["'self'"],
  "connect-src": ["'self'"],
  "worker-src": ["'self'"],
  "base-uri": ["'none'"],
  "form-action": ["'self'"],
  "frame-ancestors": ["'none'"],
};

export async function startServer({
  sources,
  host,
  port,
  webRoot,
  auditScript,
  log = pino(process.stderr),
}: ServerOptions): Promise<RunningServer> {
  const contexts = new Contexts(sources, auditScript);
  const app = express();
  app.set("etag", false);
  app.use(
    helmet({
      contentSecurityPolicy: { useDefaults: false, directives: CONTENT_POLICY },
      strictTransportSecurity: false,
    }),
  );
  app.use(guard([]));
  app.use(compression({ level: 1 }));
  app.get("/healthz", (_request, response) => {
    response.json({ status: "ok" });
  });
  app.use("/api/v1", apiRouter(contexts));
  app.use(express.static(webRoot));
  app.use(() => {
    throw new HttpError(
      404,
      "There is nothing at this address.",
      "The app is at /, and the API under /api/v1/contexts.",
    );
  });
  app.use(problemHandler(log));

  const server = app.listen(port, host);
  await once(server, "listening");
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`,
    async close() {
      contexts.close();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
