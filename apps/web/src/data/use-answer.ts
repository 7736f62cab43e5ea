import type { AnswerOf, ParamsOf, QuestionName } from "@rolegraph/questions";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { cancellation, Cancelled } from "./cancel.ts";
import { contextUrl, type Query } from "./http.ts";
import { QUESTION_TRAITS } from "./question-traits.ts";
import { sameInput } from "./recipe.ts";
import { getJson } from "./request.ts";
import { useSource, type AnswerSource } from "./source.ts";
import { idOf, inWorker } from "./worker-client.ts";

import { costOf } from "@rolegraph/questions/cost";

const PAGE_SIZE = 150;

export type Answering<Name extends QuestionName> = UseQueryResult<AnswerOf<Name>>;

export function askSource<Name extends QuestionName>(
  source: AnswerSource,
  name: Name,
  params: ParamsOf<Name>,
  signal?: AbortSignal,
): Promise<AnswerOf<Name>> {
  if (source.answeredBy !== undefined) {
    const signals = [signal, costOf(QUESTION_TRAITS[name], params) === "slow" ? cancellation() : undefined].filter(
      (each) => each !== undefined,
    );
    return getJson(contextUrl(source.answeredBy, name, params as Query), AbortSignal.any(signals));
  }
  return inWorker(source.recipe, "ask", name, params) as Promise<AnswerOf<Name>>;
}

/**
 * Asks the server or the worker, whichever has the source; without parameters it asks nothing. While newer data or a
 * refinement loads, the last answer stays. An answer about something else is never shown in its place.
 */
export function useAnswer<Name extends QuestionName>(
  name: Name,
  params: ParamsOf<Name> | undefined,
  other?: AnswerSource,
): Answering<Name> {
  const shown = useSource();
  const source = other ?? shown;
  const topic = JSON.stringify([
    source.key,
    name,
    params && Object.entries(params).filter(([key]) => !QUESTION_TRAITS[name].refinements.includes(key)),
  ]);
  // The recipe is held back while an answer is on its way, so that a busy cluster cannot starve a slow question.
  const [asked, setAsked] = useState(source);
  const used = asked.key === source.key ? asked : source;
  const result = useQuery({
    queryKey: [topic, idOf(used.recipe), params],
    queryFn: ({ signal }) => askSource(used, name, params as ParamsOf<Name>, signal),
    enabled: params !== undefined,
    placeholderData: (previous, query) => (query?.queryKey[0] === topic ? previous : undefined),
  });
  // Nor does a change in the cluster start cancelled work again; the user's own edit does.
  const held = result.isFetching || (result.error instanceof Cancelled && sameInput(used.recipe, source.recipe));
  if (asked !== source && (!held || used === source)) setAsked(source);
  return result;
}

/** A list that grows as it is scrolled. It is asked for from its start each time, so it never mixes two revisions. */
export function usePagedAnswer<Name extends QuestionName>(
  name: Name,
  params: ParamsOf<Name> | undefined,
  pageSize = PAGE_SIZE,
  other?: AnswerSource,
): [Answering<Name>, () => void] {
  const key = JSON.stringify(params);
  const [grown, setGrown] = useState({ key, limit: pageSize });
  const limit = grown.key === key ? grown.limit : pageSize;
  const result = useAnswer(name, params && { ...params, limit }, other);
  const more = (): void => {
    if (!result.isFetching) setGrown({ key, limit: limit * 3 });
  };
  return [result, more];
}

/** Lists of everything are of no use in a slice, which refuses them. */
export function useIsSlice(): boolean {
  return useAnswer("summary", {}).data?.slice !== undefined;
}
