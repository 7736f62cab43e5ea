import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { snapshotFilePieces } from "@rolegraph/manifests";
import { ask, type ParamsOf } from "@rolegraph/questions";
import { type Access, type HistoryJob, type JobThread } from "@rolegraph/runtime";
import { type ContextStatus, unwrap } from "@rolegraph/sources";
import { type Request, type Response, Router } from "express";
import { accessOf, askerOf } from "./callers.ts";
import { historyRouter, sendPast, timeOf } from "./history.ts";
import { callIn, questionBody } from "./questions.ts";
import { checkWithServer } from "./server-verdict.ts";

const HEARTBEAT_MS = 25_000;

async function streamStatus(access: Access, name: string, response: Response): Promise<void> {
  const send = (status: ContextStatus): void => {
    // `no-transform` keeps compression, here and in proxies, from holding events back.
    if (!response.headersSent)
      response.writeHead(200, {
        "content-type": "text/event-stream",
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      });
    if (!response.writableEnded) response.write(`retry: 1000\ndata: ${JSON.stringify(status)}\n\n`);
  };
  const stop = await access.watch(name, { send, end: () => response.end() });
  if (response.closed) return stop();
  const heartbeat = setInterval(() => response.write(":\n\n"), HEARTBEAT_MS);
  response.once("close", () => {
    stop();
    clearInterval(heartbeat);
  });
}

/** The routes about one context. No part of a request ever becomes part of a path on the API server. */
export function apiRouter(history: JobThread<HistoryJob> | undefined): Router {
  const router = Router();
  let [turn, bulkTurn] = [Promise.resolve(), Promise.resolve()];

  /** All downloads together make one piece for each turn of the event loop, so a question waits for one piece at most. */
  async function* inTurns(pieces: Iterable<string>): AsyncGenerator<string> {
    for (const piece of pieces) {
      yield piece;
      await (bulkTurn = bulkTurn.then(() => nextTurn()));
    }
  }

  router.get("/contexts/:context/events", (request, response) =>
    streamStatus(accessOf(request), request.params.context, response),
  );

  router.use(historyRouter(history));

  router.get("/contexts/:context/snapshot", async (request, response) => {
    const [access, { context }] = [accessOf(request), request.params];
    const view = request.query.once === undefined ? await access.use(context) : undefined;
    const { file } = unwrap(view?.state() ?? (await access.peek(context))).state;
    const takenAt = view?.status().stale?.since ?? file.takenAt ?? new Date().toISOString();
    response.type("json");
    // This fails only when the client has left, and then the rest is never made.
    await pipeline(inTurns(snapshotFilePieces({ ...file, takenAt })), response).catch(() => undefined);
  });

  router.get("/contexts/:context/me", async (request, response) => {
    response.json(await (await accessOf(request).use(request.params.context)).me());
  });

  router.get("/contexts/:context/review", async (request, response) => {
    const view = await accessOf(request).use(request.params.context);
    response.json(await checkWithServer(view, ask(view.state(), "proof", request.query as ParamsOf<"proof">)));
  });

  async function answer(request: Request<{ context: string; question: string }>, response: Response): Promise<void> {
    const { context, question } = request.params;
    const [call, revision, at] = callIn(request, question, "revision", "at");
    if (at !== undefined) return sendPast(history, { type: "question", context, at: timeOf(at), call }, response);
    const view = await accessOf(request).use(context);
    // One answer for each turn of the event loop, so that a crowd of clients cannot keep the watches from being read.
    await (turn = turn.then(() => nextTurn()));
    if (!response.destroyed) response.type("json").send(await view.answer(call, { revision, ...askerOf(response) }));
  }
  router.route("/contexts/:context/:question").get(answer).post(questionBody, answer);

  return router;
}
