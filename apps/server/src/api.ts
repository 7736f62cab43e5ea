import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type ApiClient, whoAmI } from "@rolegraph/cluster";
import { snapshotFilePieces } from "@rolegraph/manifests";
import { ask, costOf, type ParamsOf, QUESTIONS } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { type Contexts, HistoryThread, type OpenContext, revisionOf } from "@rolegraph/runtime";
import { type ContextStatus, type StateOrComparison, unwrap } from "@rolegraph/sources";
import { type Response, Router } from "express";
import { fleetRouter } from "./fleet.ts";
import { historyRouter } from "./history.ts";
import { questionCalled, withFirstPage } from "./questions.ts";
import { checkWithServer } from "./review.ts";

const HEARTBEAT_MS = 25_000;

function clientOf({ client }: OpenContext): ApiClient {
  if (client) return client;
  throw new UserError(
    "This context is not a live cluster, so there is no API server to ask.",
    "Switch to a cluster's context.",
    404,
  );
}

function streamStatus(contexts: Contexts, name: string, source: OpenContext, response: Response): void {
  // `no-transform` keeps compression, here and in proxies, from holding events back.
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  });
  const status = (): ContextStatus => ({
    revision: revisionOf(source.state()),
    ...source.health(),
    progress: contexts.progressOf(name),
  });
  const send = (): void =>
    void (response.writableEnded || response.write(`retry: 1000\ndata: ${JSON.stringify(status())}\n\n`));
  const stop = contexts.watch(name, { changed: send, end: () => response.end() });
  const heartbeat = setInterval(() => response.write(":\n\n"), HEARTBEAT_MS);
  response.once("close", () => {
    stop();
    clearInterval(heartbeat);
  });
  send();
}

/** The routes under /api/v1. No part of a request ever becomes part of a path on the API server. */
export function apiRouter(contexts: Contexts, history: HistoryThread | undefined): Router {
  const router = Router();
  let [turn, bulkTurn] = [Promise.resolve(), Promise.resolve()];

  /** All downloads together make one piece for each turn of the event loop, so a question waits for one piece at most. */
  async function* inTurns(pieces: Iterable<string>): AsyncGenerator<string> {
    for (const piece of pieces) {
      yield piece;
      await (bulkTurn = bulkTurn.then(() => nextTurn()));
    }
  }

  router.get("/contexts/:context/events", async ({ params, socket }, response) => {
    const source = await contexts.use(params.context);
    if (!socket.destroyed) streamStatus(contexts, params.context, source, response);
  });

  router.use(historyRouter(contexts, history)).use(fleetRouter(contexts));

  router.get("/contexts/:context/snapshot", async ({ params, query }, response) => {
    const source = query.once === undefined ? await contexts.use(params.context) : undefined;
    const { file } = unwrap(source?.state() ?? (await contexts.peek(params.context))).state;
    const takenAt = source?.health().stale?.since ?? file.takenAt ?? new Date().toISOString();
    response.type("json");
    // This fails only when the client has left, and then the rest is never made.
    await pipeline(inTurns(snapshotFilePieces({ ...file, takenAt })), response).catch(() => undefined);
  });

  router.get("/contexts/:context/me", async ({ params }, response) => {
    response.json(await whoAmI(clientOf(await contexts.use(params.context))));
  });

  router.get("/contexts/:context/review", async ({ params, query }, response) => {
    const source = await contexts.use(params.context);
    response.json(await checkWithServer(clientOf(source), ask(source.state(), "proof", query as ParamsOf<"proof">)));
  });

  router.get("/contexts/:context/:question", async ({ params: { context, question: name }, query }, response) => {
    const question = questionCalled(name);
    const source = await contexts.use(context);
    // One answer for each turn of the event loop, so that a crowd of clients cannot keep the watches from being read.
    await (turn = turn.then(() => nextTurn()));
    if (response.destroyed) return;
    const { revision, ...params } = query;
    const paged = withFirstPage(question, params);
    const statusAt = (state: StateOrComparison): ContextStatus => {
      const status = { revision: revisionOf(state), ...source.health() };
      if (revision === undefined || revision === status.revision) return status;
      throw new UserError("The cluster has changed since that revision.", "Start again from the first page.", 409);
    };
    const now = source.state();
    const status = statusAt(now);
    if (costOf(QUESTIONS[question], paged) === "quick")
      return void response.json({ ...ask(now, question, paged), ...status });
    const { json, state } = await (await contexts.auditor(context)).ask(question, paged, () => !response.destroyed);
    response.type("json").send(`${json.slice(0, -1)},${JSON.stringify(statusAt(state)).slice(1)}`);
  });

  return router;
}
