import type * as z from "zod/mini";
import type { State } from "./state.ts";

export interface Question<Params extends z.ZodMiniObject = z.ZodMiniObject, Answer extends object = object> {
  readonly summary: string;
  readonly params: Params;
  answer(state: State, params: z.output<Params>): Answer;
}

export function question<Params extends z.ZodMiniObject, Answer extends object>(
  definition: Question<Params, Answer>,
): Question<Params, Answer> {
  return definition;
}

/** A question that cannot be answered as it was put. */
export class QuestionError extends Error {
  readonly status: 400 | 404 | 409;
  /** What the user can do about it. */
  readonly hint: string;

  constructor(status: 400 | 404 | 409, message: string, hint: string) {
    super(message);
    this.status = status;
    this.hint = hint;
  }
}
