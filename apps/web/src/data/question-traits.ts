/**
 * What the page must know of each question before it asks. The build replaces this module with its value, so that the
 * handlers, and the engine behind them, stay out of the page's bundle.
 */
import { QUESTION_ENTRIES, type Question, type QuestionName } from "@rolegraph/questions";

export const QUESTION_TRAITS = Object.fromEntries(
  QUESTION_ENTRIES.map(([name, { cost, refinements = {} }]) => [name, { cost, refinements: Object.keys(refinements) }]),
) as Record<QuestionName, { cost: Question["cost"]; refinements: string[] }>;
