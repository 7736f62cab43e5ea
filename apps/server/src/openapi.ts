import { answerSchemaOf, paramsSchemaOf, QUESTION_ENTRIES, QUESTIONS, type Question } from "@rolegraph/questions";
import * as z from "zod/mini";

const PROBLEM = {
  description: "What went wrong, and the next step.",
  content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
};
const CONTEXT = {
  name: "context",
  in: "path",
  required: true,
  schema: { type: "string" },
  description: "With -f it is called files.",
};
const REVISION = {
  name: "revision",
  in: "query",
  schema: { type: "string" },
  description: "Fail with 409 unless the answer is of this revision.",
};

function operation(
  operationId: string,
  summary: string,
  parameters: readonly object[] = [],
  schema: object = { type: "object" },
  type = "application/json",
): object {
  return {
    operationId,
    summary,
    parameters,
    responses: { 200: { description: "The answer.", content: { [type]: { schema } } }, default: PROBLEM },
  };
}

function parametersOf(question: Question): object[] {
  const { properties = {}, required = [] } = z.toJSONSchema(paramsSchemaOf(question), { io: "input" });
  return Object.entries(properties).map(([name, each]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema: each,
  }));
}

function answerOf(question: Question): object {
  const status = { revision: z.string(), stale: z.optional(z.object({})), polled: z.optional(z.boolean()) };
  // As input, an object may have more fields, which later releases add.
  return z.toJSONSchema(z.extend(answerSchemaOf(question), status), { io: "input" });
}

function posting(operationId: string, summary: string, type: string, status: number): object {
  return {
    post: {
      operationId,
      summary,
      requestBody: { required: true, content: { [type]: {} } },
      responses: { [status]: { description: "Done." }, default: PROBLEM },
    },
  };
}

/** The HTTP API in OpenAPI 3.1. The questions' parameters and answers come from their entries. */
export function openApi(version: string, basePath: string): object {
  const under = (
    route: string,
    summary: string,
    parameters: object[] = [],
    schema?: object,
    type?: string,
  ): [string, object] => [
    `/api/v1/contexts/{context}/${route}`,
    { get: operation(route, summary, [CONTEXT, ...parameters], schema, type) },
  ];
  const text = { type: "string" };
  return {
    openapi: "3.1.0",
    info: { title: "Rolegraph", version },
    servers: [{ url: basePath }],
    security: [{}, { token: [] }],
    paths: {
      "/healthz": { get: operation("health", "Whether the process is alive.") },
      "/readyz": { get: operation("readiness", "Whether the current context has been read.") },
      "/api/v1/contexts": { get: operation("contexts", "The contexts that can be asked about.") },
      "/api/v1/session": posting(
        "session",
        'Exchanges {"token":…} for a cookie, on a server with a token.',
        "application/json",
        204,
      ),
      "/api/v1/links": posting("store-link", "Stores a link's data, on a server with --data-dir.", "text/plain", 201),
      "/api/v1/links/{id}": {
        get: operation("link", "A stored link's data.", [{ name: "id", in: "path", required: true, schema: text }]),
      },
      ...Object.fromEntries([
        under("events", "The revision and staleness, whenever they change.", [], text, "text/event-stream"),
        under("snapshot", "The whole state as a snapshot file."),
        under("me", "Who the API server takes Rolegraph for."),
        under("review", "The API server's own verdict on a proof's request.", parametersOf(QUESTIONS.proof)),
        ...QUESTION_ENTRIES.map(([name, question]) =>
          under(name, question.summary, [...parametersOf(question), REVISION], answerOf(question)),
        ),
      ]),
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: {
        Problem: {
          type: "object",
          required: ["title", "status", "detail", "hint"],
          properties: { title: text, status: { type: "integer" }, detail: text, hint: text },
        },
      },
    },
  };
}
