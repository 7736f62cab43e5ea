import { snapshotFileSchema } from "@rolegraph/manifests";
import { answerSchemaOf, QUESTIONS, type Schemas, type ServerVerdict, statusSchemas } from "@rolegraph/questions";
import type { ContextList, ProblemDetails } from "@rolegraph/sources";
import * as z from "zod/mini";

/** The answers of the routes that are no questions. Each is checked against the type that the server sends. */

type Schema<Type> = z.ZodMiniType<Type>;

/** The engine's schemas are declared by the type that they check, and are objects all the same. */
function extended(schema: z.ZodMiniType<object>, shape: z.core.$ZodShape): z.ZodMiniObject {
  return z.extend(schema as unknown as z.ZodMiniObject, shape);
}

export function routeSchemas(t: Schemas): Record<string, z.ZodMiniObject> {
  const { object, optional, list, text, maybeText, number, boolean, flag } = t;
  const context = object({
    name: text,
    kind: t.oneOf(["cluster", "files", "demo"]),
    current: boolean,
    namespace: text,
    fingerprint: maybeText,
    hasHistory: flag,
  });
  const inContext = z.looseObject({ context: text });
  return {
    Problem: object({ title: text, status: number, detail: text, hint: text }) satisfies Schema<ProblemDetails>,
    Probe: object({ status: z.literal("ok") }),
    Contexts: object({
      items: list(context),
      shortLinks: boolean,
      viewer: optional(t.identity),
    }) satisfies Schema<ContextList>,
    Status: object({ ...statusSchemas(t), progress: optional(object({ stage: text, done: number, total: number })) }),
    Snapshot: extended(snapshotFileSchema(), { format: text, version: number }),
    Identity: extended(t.identity, {}),
    Review: object({
      allowed: boolean,
      reason: text,
      agrees: boolean,
      explanation: text,
    }) satisfies Schema<ServerVerdict>,
    History: answerSchemaOf(QUESTIONS.history, t),
    Timeline: answerSchemaOf(QUESTIONS.timeline, t),
    Fleet: object({
      items: list(inContext),
      contexts: list(inContext),
      unreachable: list(object({ context: text, cause: text, hint: text })),
      unread: list(extended(t.gap, { context: text })),
      partial: boolean,
    }),
    StoredLink: object({ id: text }),
    Link: object({ data: text }),
  };
}
