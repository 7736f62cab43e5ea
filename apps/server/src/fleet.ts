import { answerCall } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { Contexts, type FleetPart, isSlow, joinAnswers } from "@rolegraph/runtime";
import { contextsMatching, overFleet } from "@rolegraph/runtime/fleet";
import { type Request, type Response, Router } from "express";
import pLimit from "p-limit";
import { accessOf } from "./callers.ts";
import { callIn, questionBody, single } from "./questions.ts";

/** One question over many contexts. Those that are not open are read once, a few at a time. */
export function fleetRouter(auditOnce: Contexts["auditOnce"]): Router {
  // One fleet at a time, or many callers would hold many clusters in memory.
  const inTurn = pLimit(1);

  async function answer(request: Request<{ question: string }>, response: Response): Promise<void> {
    const access = accessOf(request);
    const [call, patterns] = callIn(request, request.params.question, "contexts");
    const names = contextsMatching(
      access.list().map(({ name }) => name),
      single(patterns, "contexts"),
    );
    const isWanted = (): boolean => !response.destroyed;
    const answerIn = async (context: string): Promise<FleetPart> => {
      if (!isWanted()) throw new UserError("The client left.", "Ask again.", "abandoned");
      const about = await access.peek(context);
      return isSlow(call) ? (JSON.parse(await auditOnce(about, call, isWanted)) as FleetPart) : answerCall(about, call);
    };
    response.json(joinAnswers(await inTurn(() => overFleet(names, answerIn))));
  }
  const router = Router();
  router.route("/fleet/:question").get(answer).post(questionBody, answer);
  return router;
}
