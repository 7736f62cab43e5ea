import {
  answerSchemaOf,
  buildSchemas,
  jsonSchemaOf,
  paramsJsonSchemaOf,
  proposalParams,
  type Question,
  QUESTION_ENTRIES,
  QUESTIONS,
  statusSchemas,
} from "@rolegraph/questions";
import * as z from "zod/mini";
import { routeSchemas } from "./route-schemas.ts";

/** The server reads no audit logs, and history has routes of its own. */
const ABOUT_A_STATE = QUESTION_ENTRIES.filter(([, { needs }]) => !needs);

const TEXT = { type: "string" };

function schemaCalled(name: string): object {
  return { $ref: `#/components/schemas/${name}` };
}

function json(name: string): object {
  return { "application/json": { schema: schemaCalled(name) } };
}

function inPath(name: string, description: string): object {
  return { name, in: "path", required: true, schema: TEXT, description };
}

function inQuery(name: string, description: string): object {
  return { name, in: "query", schema: TEXT, description };
}

const PROBLEM = {
  description: "What went wrong, and the next step.",
  content: { "application/problem+json": { schema: schemaCalled("Problem") } },
};
const CONTEXT = inPath("context", "With -f it is called files.");
const REVISION = inQuery("revision", "Fail with 409 unless the answer is of this revision.");
const AT = inQuery("at", "Answer for the state that was recorded at this time.");

function operation(
  operationId: string,
  summary: string,
  content: object | undefined,
  parameters: readonly object[] = [],
  status = 200,
): object {
  return {
    operationId,
    summary,
    parameters,
    responses: { [status]: { description: "The answer.", content }, default: PROBLEM },
  };
}

function withBody(described: object, content: object): object {
  return { ...described, requestBody: { required: true, content } };
}

function queryOf(question: Question): object[] {
  const { properties, required = [] } = paramsJsonSchemaOf(question);
  return Object.entries(properties).map(([name, { description, ...schema }]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
    description,
  }));
}

function bodyOf(question: Partial<Question>, isOpen = false): object {
  const shape = { ...question.params, ...question.refinements };
  const file =
    "policy" in shape ? "A policy file." : "text" in shape ? "The messages." : "The manifests of a proposed change.";
  return {
    "application/json": {
      schema: { ...paramsJsonSchemaOf(question, proposalParams), additionalProperties: isOpen },
    },
    "application/yaml": { schema: { ...TEXT, description: `${file} The other parameters go in the query.` } },
  };
}

function under(route: string, summary: string, content: object, parameters: readonly object[] = []): [string, object] {
  return [`/api/v1/contexts/{context}/${route}`, { get: operation(route, summary, content, [CONTEXT, ...parameters]) }];
}

function questionPath(name: string, question: Question): [string, object] {
  const [path, get] = under(name, question.summary, json(`answer.${name}`), [...queryOf(question), REVISION, AT]);
  const post = operation(`post-${name}`, `${question.summary} The body is not stored.`, json(`answer.${name}`), [
    CONTEXT,
    REVISION,
    AT,
  ]);
  return [path, { ...get, post: withBody(post, bodyOf(question)) }];
}

function componentSchemas(): object {
  const t = buildSchemas();
  const added = {
    ...statusSchemas(t),
    // An answer about the past has `recorded` in its place.
    revision: t.maybeText,
    recorded: t.optional(t.object({ at: t.text, notes: t.texts })),
    changeProblems: t.optional(t.problems),
  };
  const answers = ABOUT_A_STATE.map(
    ([name, question]) => [`answer.${name}`, z.extend(answerSchemaOf(question, t), added)] as const,
  );
  return Object.fromEntries(
    [...Object.entries(routeSchemas(t)), ...answers].map(([name, schema]) => [name, jsonSchemaOf(schema)]),
  );
}

/** The HTTP API in OpenAPI 3.1. The questions' parameters and answers come from their entries. */
export function openApi(version: string, basePath: string): object {
  const ofFleet = [
    inPath("question", "The question's name."),
    inQuery("contexts", "Patterns, with commas between. Without it, every context."),
  ];
  const aboutFleet =
    "One question over many contexts. It takes the question's parameters. Each of `items` is one of the question's, and each of `contexts` the rest of an answer.";
  const session = {
    "application/json": {
      schema: { type: "object", required: ["token"], properties: { token: TEXT, cookie: { type: "boolean" } } },
    },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Rolegraph", version },
    servers: [{ url: basePath }],
    security: [{}, { token: [] }],
    paths: {
      "/healthz": { get: operation("health", "Whether the process is alive.", json("Probe")) },
      "/readyz": { get: operation("readiness", "Whether the current context has been read.", json("Probe")) },
      "/metrics": { get: operation("metrics", "Figures for Prometheus.", { "text/plain": { schema: TEXT } }) },
      "/api/v1/contexts": { get: operation("contexts", "The contexts that can be asked about.", json("Contexts")) },
      "/api/v1/session": {
        post: withBody(
          operation(
            "session",
            "Exchanges the server's token for a session: a cookie or, with cookie false, the header rolegraph-session.",
            undefined,
            [],
            204,
          ),
          session,
        ),
      },
      "/api/v1/rights": {
        get: operation(
          "rights",
          "Whether a viewer still has the rights under which earlier answers were given.",
          { "application/json": { schema: { type: "object", properties: { isCurrent: { type: "boolean" } } } } },
          [inQuery("receipts", "Those of the answers' rolegraph-receipts headers, with commas between.")],
        ),
      },
      "/api/v1/links": {
        post: withBody(
          operation("store-link", "Stores a link's data, on a server with --data-dir.", json("StoredLink"), [], 201),
          { "text/plain": { schema: TEXT } },
        ),
      },
      "/api/v1/links/{id}": {
        get: operation("link", "A stored link's data.", json("Link"), [inPath("id", "Its hash.")]),
      },
      "/api/v1/fleet/{question}": {
        get: operation("fleet", aboutFleet, json("Fleet"), ofFleet),
        post: withBody(operation("post-fleet", aboutFleet, json("Fleet"), ofFleet), bodyOf({}, true)),
      },
      ...Object.fromEntries([
        under("events", "The revision and staleness, whenever they change. Each event's data is this JSON.", {
          "text/event-stream": { schema: schemaCalled("Status") },
        }),
        under("snapshot", "The whole state as a snapshot file.", json("Snapshot"), [
          AT,
          inQuery("once", "Read the cluster without keeping it open."),
        ]),
        under("history", QUESTIONS.history.summary, json("History"), queryOf(QUESTIONS.history)),
        under("timeline", QUESTIONS.timeline.summary, json("Timeline"), queryOf(QUESTIONS.timeline)),
        under(
          "me",
          "The viewer or, on a server without viewers, who the API server takes Rolegraph for.",
          json("Identity"),
        ),
        under("review", "The API server's own verdict on a proof's request.", json("Review"), queryOf(QUESTIONS.proof)),
        ...ABOUT_A_STATE.map(([name, question]) => questionPath(name, question)),
      ]),
    },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas: componentSchemas() },
  };
}
