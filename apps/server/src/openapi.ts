import {
  answerSchemaOf,
  historyParams,
  paramsSchemaOf,
  type Question,
  QUESTION_ENTRIES,
  QUESTIONS,
} from "@rolegraph/questions";
import * as z from "zod/mini";

const ANY_JSON = { "application/json": { schema: { type: "object" } } };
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

const AT = {
  name: "at",
  in: "query",
  schema: { type: "string" },
  description: "Answer for the state that was recorded at this time.",
};

function operation(
  operationId: string,
  summary: string,
  parameters: object[] = [],
  content: object = ANY_JSON,
): object {
  const responses = { 200: { description: "The answer.", content }, default: PROBLEM };
  return { get: { operationId, summary, parameters, responses } };
}

function parametersOf(question: Pick<Question, "params" | "refinements">): object[] {
  const { properties = {}, required = [] } = z.toJSONSchema(paramsSchemaOf(question), { io: "input" });
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

function answerOf(question: Question): object {
  const status = { revision: z.string(), stale: z.optional(z.object({})), polled: z.optional(z.boolean()) };
  // As input, an object may have more fields, which later releases add.
  const schema = z.toJSONSchema(z.extend(answerSchemaOf(question), status), { io: "input" });
  return { "application/json": { schema } };
}

function posting(operationId: string, summary: string, type: string, status: number): object {
  const responses = { [status]: { description: "Done." }, default: PROBLEM };
  return { post: { operationId, summary, requestBody: { required: true, content: { [type]: {} } }, responses } };
}

function under(route: string, summary: string, parameters: object[] = [], content?: object): [string, object] {
  return [`/api/v1/contexts/{context}/${route}`, operation(route, summary, [CONTEXT, ...parameters], content)];
}

/** The HTTP API in OpenAPI 3.1. The questions' parameters and answers come from their entries. */
export function openApi(version: string, basePath: string): object {
  const text = { type: "string" };
  return {
    openapi: "3.1.0",
    info: { title: "Rolegraph", version },
    servers: [{ url: basePath }],
    security: [{}, { token: [] }],
    paths: {
      "/healthz": operation("health", "Whether the process is alive."),
      "/readyz": operation("readiness", "Whether the current context has been read."),
      "/api/v1/contexts": operation("contexts", "The contexts that can be asked about."),
      "/api/v1/session": posting(
        "session",
        'Exchanges {"token":…} for a cookie, on a server with a token.',
        "application/json",
        204,
      ),
      "/api/v1/links": posting("store-link", "Stores a link's data, on a server with --data-dir.", "text/plain", 201),
      "/api/v1/links/{id}": operation("link", "A stored link's data.", [
        { ...CONTEXT, name: "id", description: "Its hash." },
      ]),
      "/api/v1/fleet/{question}": operation(
        "fleet",
        "One question over many contexts. It also takes the question's parameters.",
        [
          { ...CONTEXT, name: "question", description: "The question's name." },
          { ...AT, name: "contexts", description: "Patterns, with commas between. Without it, every context." },
        ],
      ),
      ...Object.fromEntries([
        under("events", "The revision and staleness, whenever they change.", [], {
          "text/event-stream": { schema: text },
        }),
        under("snapshot", "The whole state as a snapshot file.", [
          AT,
          { ...AT, name: "once", description: "Read the cluster without keeping it open." },
        ]),
        under(
          "history",
          "Who gained and lost what and when, the earliest first.",
          parametersOf({ params: historyParams }),
        ),
        under(
          "timeline",
          "The same by cause, the latest first, with the times that were not recorded.",
          parametersOf({ params: historyParams }),
        ),
        under("me", "Who the API server takes Rolegraph for."),
        under("review", "The API server's own verdict on a proof's request.", parametersOf(QUESTIONS.proof)),
        ...QUESTION_ENTRIES.map(([name, question]) =>
          under(name, question.summary, [...parametersOf(question), REVISION, AT], answerOf(question)),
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
