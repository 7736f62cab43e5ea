/** Answers an assistant's call of a tool, from the context and the inputs that its question takes. */
import type { Usage } from "@rolegraph/audit";
import {
  answerCall,
  ask,
  callOf,
  type History,
  isStateless,
  type ProposedCall,
  type Question,
  type QuestionName,
  QUESTIONS,
  truncateAnswer,
  withFirstPage,
} from "@rolegraph/questions";
import { joinWords, UserError } from "@rolegraph/rbac";
import type { ContextInfo } from "@rolegraph/sources";
import type { Access } from "./access.ts";

const PAGE_SIZE = 20;

export interface ToolInputs {
  readonly auditLog?: Usage;
  readonly openHistory?: (context: ContextInfo) => Promise<History & { close(): void }>;
}

function contextCalled(contexts: readonly ContextInfo[], name: unknown): ContextInfo {
  const found = contexts.find((each) => (name === undefined ? each.current : each.name === name));
  if (found) return found;
  throw new UserError(
    name === undefined ? "The kubeconfig has no current context." : `There is no context ${JSON.stringify(name)}.`,
    `Give the parameter context one of: ${joinWords(
      contexts.map((each) => each.name),
      200,
      "or",
    )}.`,
  );
}

async function answerOf(
  access: Access,
  { auditLog, openHistory }: ToolInputs,
  call: ProposedCall,
  context: () => ContextInfo,
  signal: AbortSignal,
): Promise<object> {
  const { name, params } = call;
  const { needs = [], takes = [] } = QUESTIONS[name] as Question;
  if (needs.includes("history")) {
    if (call.proposal) throw new UserError("A change is no part of the past.", "Leave out change and delete.");
    const history = await openHistory?.(context());
    try {
      return ask(undefined, name, params, { auditLog, history });
    } finally {
      history?.close();
    }
  }
  if (!call.proposal && isStateless(name, params)) return ask(undefined, name, params, { auditLog });
  const view = await access.use(context().name);
  // The log is on this thread alone.
  if (auditLog && [...needs, ...takes].includes("auditLog"))
    return { ...answerCall(view.state(), call, { auditLog }), ...view.status() };
  return JSON.parse(await view.answer(call, { isWanted: () => !signal.aborted })) as object;
}

export async function answerToolCall(
  access: Access,
  inputs: ToolInputs,
  name: QuestionName,
  { context, ...params }: Record<string, unknown>,
  signal: AbortSignal,
): Promise<object> {
  const call = callOf(name, withFirstPage(name, params, PAGE_SIZE));
  return truncateAnswer({
    ...(await answerOf(access, inputs, call, () => contextCalled(access.list(), context), signal)),
  });
}
