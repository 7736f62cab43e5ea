import { parseTime } from "@rolegraph/audit";
import { UserError } from "@rolegraph/rbac";
import { Contexts, type HistoryJob, HistoryThread } from "@rolegraph/runtime";
import { type Response, Router } from "express";
import { questionCalled, single, withFirstPage } from "./questions.ts";

/** The routes about the past: a context's changes, and with `at` its snapshot and every question. */
export function historyRouter(contexts: Contexts, history: HistoryThread | undefined): Router {
  const send = async (job: HistoryJob, response: Response): Promise<void> => {
    contexts.provider(job.context);
    if (!history)
      throw new UserError("This server keeps no history.", "Start it with --data-dir FOLDER --history.", 404);
    const abort = new AbortController();
    response.once("close", () => abort.abort());
    response.type("json").send(await history.run(job, abort.signal));
  };
  return Router()
    .get("/contexts/:context/history", ({ params: { context }, query }, response) =>
      send({ type: "items", context, params: { ...query } }, response),
    )
    .get("/contexts/:context/timeline", ({ params: { context }, query }, response) =>
      send({ type: "timeline", context, params: { ...query } }, response),
    )
    .get(
      "/contexts/:context/:question",
      async ({ params: { context, question }, query: { at: typed, ...params } }, response, next) => {
        if (typed === undefined) return next();
        const at = parseTime(single(typed, "at") ?? "", "The time");
        if (question === "snapshot") return send({ type: "snapshot", context, at }, response);
        const name = questionCalled(question);
        return send({ type: "question", context, at, name, params: withFirstPage(name, params) }, response);
      },
    );
}
