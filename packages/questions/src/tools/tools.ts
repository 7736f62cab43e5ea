/** Which questions are tools, and their schemas. A client puts the whole list into its model's context. */
import * as z from "zod/mini";
import type { InputName } from "../inputs.ts";
import { type JsonSchema, jsonSchemaOf, type ObjectSchema, paramsJsonSchemaOf, statusSchemas } from "../json-schema.ts";
import { proposalParams } from "../proposal.ts";
import { answerSchemaOf } from "../question.ts";
import { buildSchemas } from "../schemas.ts";
import { QUESTION_ENTRIES, type QuestionName } from "../table.ts";
import type { Shortened } from "./truncate-answer.ts";

/** A tool as MCP lists it. */
interface Tool {
  readonly name: QuestionName;
  readonly description: string;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  readonly annotations: Readonly<Record<string, boolean>>;
}

export type ToolSet = "default" | "all";

/** At most 15, in at most 40 KB. */
const DEFAULT_TOOLS: readonly QuestionName[] = [
  "summary",
  "roles",
  "subjects",
  "access",
  "can-i",
  "who-can",
  "explain",
  "lint",
  "risks",
  "escalations",
  "check",
  "diff",
  "gate",
  "usage",
  "history",
];

/** Every tool repeats the names of the contexts, so a longer list is left to the error for a wrong name. */
const MAX_CONTEXT_LIST_CHARS = 120;

/** An answer's fields and their types, without what is inside them. The whole schemas are many times as long. */
function outlineOf({ properties, required }: ObjectSchema): ObjectSchema {
  const fields = Object.entries(properties).map(([name, { type }]): [string, JsonSchema] => [name, { type }]);
  return { type: "object", properties: Object.fromEntries(fields), required };
}

/** A question that needs an input which is not among `inputs` is no tool. */
export function toolsOf(set: ToolSet, inputs: readonly InputName[], contexts: readonly string[]): Tool[] {
  const t = buildSchemas();
  const { change, delete: deletions, method, defaultNamespace } = proposalParams;
  const isListed = set === "all" || JSON.stringify(contexts).length <= MAX_CONTEXT_LIST_CHARS;
  const choice = contexts.length > 1 && { context: t.optional(isListed ? t.oneOf(contexts) : t.text) };
  const added = {
    ...statusSchemas(t),
    changeProblems: t.optional(t.problems),
    nextOffset: t.optional(t.number),
    shortened: t.optional(
      t.list(t.object({ field: t.text, shown: t.number, total: t.number }) satisfies z.ZodMiniType<Shortened>),
    ),
  };
  return QUESTION_ENTRIES.filter(
    ([name, { needs = [] }]) =>
      (set === "all" || DEFAULT_TOOLS.includes(name)) && needs.every((each) => inputs.includes(each)),
  ).map(([name, question]) => {
    const proposal = !question.needs?.includes("history") && { change, delete: deletions, method, defaultNamespace };
    const unrevised = question.isStateless && { revision: t.maybeText };
    const answer = jsonSchemaOf(z.extend(answerSchemaOf(question, t), { ...added, ...unrevised }));
    return {
      name,
      description: question.summary,
      inputSchema: paramsJsonSchemaOf(question, { ...proposal, ...choice }),
      outputSchema: set === "all" ? answer : outlineOf(answer),
      annotations: { readOnlyHint: true, idempotentHint: true, openWorldHint: false },
    };
  });
}
