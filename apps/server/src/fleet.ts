import { answerCall } from "@rolegraph/questions";
import { getOrCreate } from "@rolegraph/rbac";
import { clientLeft, Contexts, type FleetPart, isSlow, joinAnswers } from "@rolegraph/runtime";
import { contextsMatching, overFleet } from "@rolegraph/runtime/fleet";
import { type Request, type Response, Router } from "express";
import pLimit, { type LimitFunction } from "p-limit";
import { accessOf, askerOf } from "./callers.ts";
import { callIn, questionBody, single } from "./questions.ts";

/** One question over many contexts. Those that are not open are read once, a few at a time. */
export function fleetRouter(auditOnce: Contexts["auditOnce"]): Router {
  // One fleet at a time, or many callers would hold many clusters in memory. Each caller has one place in that line.
  const inTurn = pLimit(1);
  const ownLines = new Map<string, LimitFunction>();

  async function answer(request: Request<{ question: string }>, response: Response): Promise<void> {
    const access = accessOf(request);
    const [call, patterns] = callIn(request, request.params.question, "contexts");
    const names = contextsMatching(
      access.list().map(({ name }) => name),
      single(patterns, "contexts"),
    );
    const asker = askerOf(response);
    const answerIn = async (context: string): Promise<FleetPart> => {
      if (!asker.isWanted()) throw clientLeft();
      const about = await access.peek(context);
      return isSlow(call) ? (JSON.parse(await auditOnce(about, call, asker)) as FleetPart) : answerCall(about, call);
    };
    const ownLine = getOrCreate(ownLines, asker.caller ?? "", () => pLimit(1));
    const fleet = await ownLine(() => inTurn(() => overFleet(names, answerIn))).finally(() => {
      if (ownLine.pendingCount + ownLine.activeCount === 0) ownLines.delete(asker.caller ?? "");
    });
    response.json(joinAnswers(fleet));
  }
  const router = Router();
  router.route("/fleet/:question").get(answer).post(questionBody, answer);
  return router;
}
