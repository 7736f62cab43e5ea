import type { Usage } from "@rolegraph/audit";
import type { AnswerOf, ParamsOf, QuestionName } from "@rolegraph/questions";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { cancellation, Cancelled } from "./cancel.ts";
import { contextUrl, type Query } from "./http.ts";
import { QUESTION_TRAITS } from "./question-traits.ts";
import { getJson } from "./request.ts";
import { useSource, type AnswerSource } from "./source.ts";
import { idOf, inWorker, isLarge } from "./worker-client.ts";

import { costOf } from "@rolegraph/questions/cost";

const PAGE_SIZE = 150;

export type Answering<Name extends QuestionName> = UseQueryResult<AnswerOf<Name>>;

/** Whether two sources, or parts of them, differ at most in the revisions of their clusters. */
function sameInput(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return false;
  const [left, right] = [one, other] as [Record<string, unknown>, Record<string, unknown>];
  return Object.keys({ ...left, ...right }).every((key) => key === "revision" || sameInput(left[key], right[key]));
}

/** With an audit log the worker answers in any case, so that the log stays in this tab. */
export function askSource<Name extends QuestionName>(
  source: AnswerSource,
  name: Name,
  params: ParamsOf<Name>,
  { auditLog, signal }: { auditLog?: Usage; signal?: AbortSignal } = {},
): Promise<AnswerOf<Name>> {
  const cost = costOf(QUESTION_TRAITS[name], params);
  if (source.answeredBy !== undefined && !auditLog) {
    const signals = [signal, cost === "slow" ? cancellation() : undefined].filter((each) => each !== undefined);
    return getJson(contextUrl(source.answeredBy, name, params as Query), AbortSignal.any(signals));
  }
  return inWorker(
    (api, id) => api.ask(id(source.description), name, params, { auditLog }),
    isLarge(source.description) ? cost : "quick",
  ) as Promise<AnswerOf<Name>>;
}

/**
 * Asks the server or the worker, whichever has the source; without parameters it asks nothing. While newer data or a
 * refinement loads, the last answer stays. An answer about something else is never shown in its place.
 */
export function useAnswer<Name extends QuestionName>(
  name: Name,
  params: ParamsOf<Name> | undefined,
  other?: AnswerSource,
  auditLog?: Usage,
): Answering<Name> {
  const shown = useSource();
  const source = other ?? shown;
  const topic = JSON.stringify([
    source.key,
    name,
    params && Object.entries(params).filter(([key]) => !QUESTION_TRAITS[name].refinements.includes(key)),
  ]);
  // The source is held back while an answer is on its way, so that a busy cluster cannot starve a slow question.
  const [asked, setAsked] = useState(source);
  const used = asked.key === source.key ? asked : source;
  const result = useQuery({
    queryKey: [topic, idOf(used.description), params, auditLog && idOf(auditLog)],
    queryFn: ({ signal }) => askSource(used, name, params as ParamsOf<Name>, { auditLog, signal }),
    enabled: params !== undefined,
    placeholderData: (previous, query) => (query?.queryKey[0] === topic ? previous : undefined),
  });
  // Nor does a change in the cluster start cancelled work again; the user's own edit does.
  const held =
    result.isFetching || (result.error instanceof Cancelled && sameInput(used.description, source.description));
  if (asked !== source && (!held || used === source)) setAsked(source);
  return result;
}

/** A list that grows as it is scrolled. It is asked for from its start each time, so it never mixes two revisions. */
export function usePagedAnswer<Name extends QuestionName>(
  name: Name,
  params: ParamsOf<Name> | undefined,
  pageSize = PAGE_SIZE,
  other?: AnswerSource,
  auditLog?: Usage,
): [Answering<Name>, () => void] {
  const key = JSON.stringify(params);
  const [grown, setGrown] = useState({ key, limit: pageSize });
  const limit = grown.key === key ? grown.limit : pageSize;
  const result = useAnswer(name, params && { ...params, limit }, other, auditLog);
  const more = (): void => {
    if (!result.isFetching) setGrown({ key, limit: limit * 3 });
  };
  return [result, more];
}

/** Lists of everything are of no use in a slice, which refuses them. */
export function useIsSlice(): boolean {
  return useAnswer("summary", {}).data?.slice !== undefined;
}
