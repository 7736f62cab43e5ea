import type { Question } from "./question.ts";

/** The page imports this without the handlers. */
export function costOf({ cost, slowWith }: Pick<Question, "cost" | "slowWith">, params: object): Question["cost"] {
  const flag = slowWith === undefined ? undefined : (params as Readonly<Record<string, unknown>>)[slowWith];
  return flag === true || flag === "true" || flag === "1" ? "slow" : cost;
}
