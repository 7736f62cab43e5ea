import { parseTime } from "@rolegraph/audit";
import { UserError } from "@rolegraph/rbac";
import { type HistoryJob, type JobThread } from "@rolegraph/runtime";
import { type Response, Router } from "express";
import { accessOf, askerOf } from "./callers.ts";
import { single } from "./questions.ts";

export function timeOf(at: unknown): number {
  return parseTime(single(at, "at") ?? "", "The time");
}

/** The one way to the past, so that every job carries its caller's rights. */
export async function sendPast(
  history: JobThread<HistoryJob> | undefined,
  job: HistoryJob,
  response: Response,
): Promise<void> {
  const viewer = await accessOf(response.req).restrictionOfPast(job.context);
  if (!history)
    throw new UserError("This server keeps no history.", "Start it with --data-dir FOLDER --history.", "not-found");
  response.type("json").send(await history.run({ ...job, viewer }, askerOf(response)));
}

/** A context's changes, and its snapshot at a time. */
export function historyRouter(history: JobThread<HistoryJob> | undefined): Router {
  return Router()
    .get("/contexts/:context/history", ({ params: { context }, query }, response) =>
      sendPast(history, { type: "history", context, params: { ...query } }, response),
    )
    .get("/contexts/:context/timeline", ({ params: { context }, query }, response) =>
      sendPast(history, { type: "timeline", context, params: { ...query } }, response),
    )
    .get("/contexts/:context/snapshot", ({ params: { context }, query: { at } }, response, next) =>
      at === undefined ? next() : sendPast(history, { type: "snapshot", context, at: timeOf(at) }, response),
    );
}
