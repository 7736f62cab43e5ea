import { setImmediate as nextTurn } from "node:timers/promises";
import { whoAmI, type ApiClient } from "@rolegraph/cluster";
import { writeSnapshotFile } from "@rolegraph/manifests";
import {
  ask,
  isQuestionName,
  isSlow,
  QUESTIONS,
  type ContextStatus,
  type ParamsOf,
  type State,
} from "@rolegraph/questions";
import { Router, type Response } from "express";
import type { Contexts } from "./contexts.ts";
import { HttpError } from "./problem.ts";
import { checkWithServer } from "./review.ts";
import { revisionOf, type OpenContext } from "./source.ts";

const PAGE_SIZE = "200";
const HEARTBEAT_MS = 25_000;

function statusOf(source: OpenContext): ContextStatus {
  return { revision: revisionOf(source.state()), ...source.health() };
}

function clientOf({ client }: OpenContext): ApiClient {
  if (client) return client;
  throw new HttpError(
    404,
    "This context is not a live cluster, so there is no API server to ask.",
    "Switch to a cluster's context.",
  );
}

function streamStatus(contexts: Contexts, name: string, source: OpenContext, response: Response): void {
  // `no-transform` keeps compression, here and in proxies, from holding events back.
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  });
  const send = (): void =>
    void (response.writableEnded || response.write(`retry: 1000\ndata: ${JSON.stringify(statusOf(source))}\n\n`));
  const stop = contexts.watch(name, { changed: send, end: () => response.end() });
  const heartbeat = setInterval(() => response.write(":\n\n"), HEARTBEAT_MS);
  response.once("close", () => {
    stop();
    clearInterval(heartbeat);
  });
  send();
}

/** The routes under /api/v1. No part of a request ever becomes part of a path on the API server. */
export function apiRouter(contexts: Contexts): Router {
  const router = Router();
  let turn = Promise.resolve();

  router.get("/contexts/:context/events", async ({ params, socket }, response) => {
    const source = await contexts.use(params.context);
    if (!socket.destroyed) streamStatus(contexts, params.context, source, response);
  });

  router.get("/contexts/:context/snapshot", async ({ params }, response) => {
    const source = await contexts.use(params.context);
    const { file } = source.state();
    const takenAt = source.health().stale?.since ?? file.takenAt ?? new Date().toISOString();
    response.type("json").send(writeSnapshotFile({ ...file, takenAt }));
  });

  router.get("/contexts/:context/me", async ({ params }, response) => {
    response.json(await whoAmI(clientOf(await contexts.use(params.context))));
  });

  router.get("/contexts/:context/review", async ({ params, query }, response) => {
    const source = await contexts.use(params.context);
    response.json(await checkWithServer(clientOf(source), ask(source.state(), "proof", query as ParamsOf<"proof">)));
  });

  router.get("/contexts/:context/:question", async ({ params: { context, question }, query }, response) => {
    if (!isQuestionName(question)) {
      throw new HttpError(
        404,
        `There is no question "${question}".`,
        `Ask one of: ${Object.keys(QUESTIONS).join(", ")}.`,
      );
    }
    const source = await contexts.use(context);
    // One answer for each turn of the event loop, so that a crowd of clients cannot keep the watches from being read.
    await (turn = turn.then(() => nextTurn()));
    const { revision, ...params } = query;
    const paged = "limit" in QUESTIONS[question].params.shape ? { limit: PAGE_SIZE, ...params } : params;
    const statusAt = (state: State): ContextStatus => {
      const status = { revision: revisionOf(state), ...source.health() };
      if (revision === undefined || revision === status.revision) return status;
      throw new HttpError(409, "The cluster has changed since that revision.", "Start again from the first page.");
    };
    const now = source.state();
    const status = statusAt(now);
    if (!isSlow(question)) return void response.json({ ...ask(now, question, paged), ...status });
    const { json, state } = await (await contexts.auditor(context)).ask(question, paged, () => !response.destroyed);
    response.type("json").send(`${json.slice(0, -1)},${JSON.stringify(statusAt(state)).slice(1)}`);
  });

  return router;
}
