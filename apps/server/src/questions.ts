/** What every route that asks a question shares. */
import { decodeText, isRecord } from "@rolegraph/manifests";
import {
  callOf,
  isQuestionName,
  paramsSchemaOf,
  type ProposedCall,
  type QuestionName,
  QUESTIONS,
  withFirstPage,
} from "@rolegraph/questions";
import { describeError, UserError } from "@rolegraph/rbac";
import express, { type Request, type RequestHandler } from "express";

const PAGE_SIZE = 200;

function questionCalled(name: string): QuestionName {
  if (isQuestionName(name)) return name;
  throw new UserError(
    `There is no question "${name}".`,
    `Ask one of: ${Object.keys(QUESTIONS).join(", ")}.`,
    "not-found",
  );
}

export const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** The bytes as they are: the client's content type is often curl's default, whatever the file holds. */
export const questionBody: RequestHandler = express.raw({ type: () => true, limit: MAX_BODY_BYTES });

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`The body is not JSON: ${describeError(error).message}.`, "Send YAML as application/yaml.");
  }
}

/** A body is a JSON object of parameters, or else a file: the one that the question itself takes, or a proposed change. */
function paramsInBody(request: Request, question: QuestionName): object {
  if (!Buffer.isBuffer(request.body) || request.body.length === 0) return {};
  const text = decodeText(request.body);
  const value = request.is("json") ? parsedJson(text) : undefined;
  if (isRecord(value) && !("apiVersion" in value) && !("checks" in value)) return value;
  const own = ["policy", "text"].find(
    (name) => name in paramsSchemaOf(QUESTIONS[question]).shape && !(name in request.query),
  );
  return { [own ?? "change"]: text };
}

/** The question of a GET or POST, and the parameters among `own` that are the route's. A list without a `limit` is its first page. */
export function callIn(request: Request, question: string, ...own: readonly string[]): [ProposedCall, ...unknown[]] {
  const name = questionCalled(question);

  const given = new Map<string, unknown>(
    Object.entries(withFirstPage(name, { ...request.query, ...paramsInBody(request, name) }, PAGE_SIZE)),
  );
  const params = Object.fromEntries([...given].filter(([key]) => !own.includes(key)));
  return [request.method === "POST" ? callOf(name, params) : { name, params }, ...own.map((key) => given.get(key))];
}

/** The parameter's one value. Throws a UserError if it has several. */
export function single(value: unknown, name: string): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  throw new UserError(`The parameter "${name}" is given twice.`, "Give it once.");
}
