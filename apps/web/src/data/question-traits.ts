/**
 * What the page must know of each question before it asks. The build replaces this module with its value, so that the
 * handlers, and the engine behind them, stay out of the page's bundle.
 */
import { QUESTION_ENTRIES, type Question, type QuestionName } from "@rolegraph/questions";

export const QUESTION_TRAITS = Object.fromEntries(
  QUESTION_ENTRIES.map(([name, { cost, slowWith, refinements = {} }]) => [
    name,
    { cost, slowWith, refinements: Object.keys(refinements) },
  ]),
) as Record<QuestionName, Pick<Question, "cost" | "slowWith"> & { refinements: string[] }>;
