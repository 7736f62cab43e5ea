import { ask, costOf, QUESTIONS } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { Contexts, type FleetPart, joinAnswers } from "@rolegraph/runtime";
import { contextsMatching, overFleet } from "@rolegraph/runtime/fleet";
import { Router } from "express";
import pLimit from "p-limit";
import { questionCalled, single, withFirstPage } from "./questions.ts";

/** One question over many contexts. Those that are not open are read once, a few at a time. */
export function fleetRouter(contexts: Contexts): Router {
  // One fleet at a time, or many callers would hold many clusters in memory.
  const inTurn = pLimit(1);
  return Router().get(
    "/fleet/:question",
    async ({ params: { question }, query: { contexts: patterns, ...params } }, response) => {
      const name = questionCalled(question);
      const [names, paged] = [
        contextsMatching(
          contexts.list().map((context) => context.name),
          single(patterns, "contexts"),
        ),
        withFirstPage(name, params),
      ];
      const isWanted = (): boolean => !response.destroyed;
      const answerIn = async (context: string): Promise<FleetPart> => {
        if (!isWanted()) throw new UserError("The client left.", "Ask again.", 408);
        const about = await contexts.peek(context);
        return (
          costOf(QUESTIONS[name], paged) === "quick"
            ? ask(about, name, paged)
            : JSON.parse(await contexts.auditOnce(about, name, paged, isWanted))
        ) as FleetPart;
      };
      response.json(joinAnswers(await inTurn(() => overFleet(names, answerIn))));
    },
  );
}
